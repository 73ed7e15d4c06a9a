#include "core/segment/predictors/network_kernel.h"

#include <algorithm>

#include "core/base/simd/kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/segment/predictors/network_kernel.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tapcut {
namespace HWY_NAMESPACE {

#include "core/base/simd/number.inl"
// Three vectors of pixels times four outputs fill AVX2's registers.
constexpr int kVectors = 3;
constexpr ptrdiff_t kPixels = ptrdiff_t{kVectors} * kLanes;

template <int Outputs>
TAPCUT_INLINE void applyRows(const Layer& layer, int first, float floor, const float* from, float* to) {
    Real sums[Outputs * kVectors];
    TAPCUT_UNROLL
    for (int i = 0; i < Outputs * kVectors; ++i) sums[i] = layer.biases[first + i / kVectors];
    const ptrdiff_t inputs = layer.inputs;
    const float* weights = layer.weights.data() + first * inputs;
    for (ptrdiff_t input = 0; input < inputs; ++input, from += kPixels) {
        TAPCUT_UNROLL
        for (ptrdiff_t i = 0; i < ptrdiff_t{Outputs} * kVectors; ++i) {
            sums[i] = sums[i] + load(from + i % kVectors * kLanes) * weights[i / kVectors * inputs + input];
        }
    }
    TAPCUT_UNROLL
    for (ptrdiff_t i = 0; i < ptrdiff_t{Outputs} * kVectors; ++i)
        store(to + first * kPixels + i * kLanes, maximum(sums[i], floor));
}

void applyLayersOnTarget(const std::vector<Layer>& layers, const float* const* inputs, int count,
                         float* out) {
    size_t widest = 1;
    for (const Layer& layer : layers) widest = std::max<size_t>(widest, layer.inputs);
    std::vector<float> memory(2 * widest * kPixels + kLanes);
    float* from =
        memory.data() + kLanes - reinterpret_cast<uintptr_t>(memory.data()) / sizeof(float) % kLanes;
    float* to = from + widest * kPixels;
    for (ptrdiff_t start = 0; start < count; start += kPixels) {
        const ptrdiff_t length = std::min(kPixels, count - start);
        for (int input = 0; input < layers.front().inputs; ++input) {
            if (length == kPixels) {
                for (ptrdiff_t x = 0; x < kPixels; x += kLanes)
                    store(from + input * kPixels + x, load(inputs[input] + start + x));
            } else {
                std::copy_n(inputs[input] + start, length, from + input * kPixels);
            }
        }
        for (const Layer& layer : layers) {
            const float floor = &layer == &layers.back() ? -HUGE_VALF : 0;
            const auto outputs = static_cast<int>(layer.biases.size());
            int output = 0;
            for (; output + 4 <= outputs; output += 4) applyRows<4>(layer, output, floor, from, to);
            for (; output < outputs; ++output) applyRows<1>(layer, output, floor, from, to);
            std::swap(from, to);
        }
        std::copy_n(from, length, out + start);
    }
}

}  // namespace HWY_NAMESPACE
}  // namespace tapcut
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tapcut {

HWY_EXPORT(applyLayersOnTarget);

void applyLayers(const std::vector<Layer>& layers, const float* const* inputs, int count, float* out) {
    HWY_DYNAMIC_DISPATCH(applyLayersOnTarget)(layers, inputs, count, out);
}

}  // namespace tapcut
#endif
