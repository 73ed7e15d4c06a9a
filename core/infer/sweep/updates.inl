// Every per-site update. Include it inside a namespace that defines Real and Bits.

/// Numbers that belong to one site while it is updated.
struct Scratch {
    float* first;
    ptrdiff_t stride;

    TAPCUT_INLINE Real operator[](int index) const { return load(first + index * stride); }
    TAPCUT_INLINE void set(int index, Real value) const { store(first + index * stride, value); }
    TAPCUT_INLINE Scratch after(int count) const { return {first + count * stride, stride}; }
};

#include "core/base/simd/fast_math.inl"

TAPCUT_INLINE Bits scramble(Bits x) {
    x = (x ^ shiftRight<16>(x)) * 0x7feb352dU;
    x = (x ^ shiftRight<15>(x)) * 0x846ca68bU;
    return x ^ shiftRight<16>(x);
}

/// A number in (0, 1) that depends on the site and the clock alone, and so not on threads or devices.
TAPCUT_INLINE Real uniformAt(ptrdiff_t site, Clock clock) {
    const Bits key = scramble(scramble(Bits(clock.seed)) + static_cast<uint32_t>(clock.sweep));
    const Bits random = scramble((countFrom(static_cast<uint32_t>(site)) * 0x9e3779b1U) ^ key);
    return (toReal(shiftRight<9>(random)) + 0.5F) * 0x1p-23F;
}

#include "core/infer/sweep/label_updates.inl"
#include "core/infer/sweep/spin_updates.inl"
