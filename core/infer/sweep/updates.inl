// Every per-site update. Include it inside a namespace that defines Real and Bits.

/// Numbers that belong to one site while it is updated.
struct Scratch {
    float* first;
    ptrdiff_t stride;

    TAPCUT_INLINE Real operator[](int index) const { return load(first + index * stride); }
    TAPCUT_INLINE void set(int index, Real value) const { store(first + index * stride, value); }
    TAPCUT_INLINE Scratch after(int count) const { return {first + count * stride, stride}; }
};

#include "core/infer/sweep/fast_math.inl"
#include "core/infer/sweep/label_updates.inl"
#include "core/infer/sweep/spin_updates.inl"
