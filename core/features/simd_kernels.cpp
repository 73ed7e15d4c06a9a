#include "core/features/simd_kernels.h"

#include <algorithm>
#include <cstring>

#include "core/infer/sweep/layout.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/features/simd_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tapcut {
namespace HWY_NAMESPACE {

using sweep::Clock;
using sweep::kMaxLanes;

#include "core/infer/sweep/simd_number.inl"
// These are written in terms of the number type.
#include "core/features/gaussian_density.inl"
#include "core/infer/sweep/fast_math.inl"

TAPCUT_INLINE Real mixtureLogDensity(const Mixture& mixture, Real blue, Real green, Real red) {
    Real highest = componentLogDensity(mixture[0], blue, green, red);
    Real sum = 1.0F;  // Of the densities over the highest so far.
    for (size_t index = 1; index < mixture.size(); ++index) {
        const Real density = componentLogDensity(mixture[index], blue, green, red);
        const Real ratio = fastExp(0.0F - absolute(density - highest));
        sum = ifLess(density, highest, sum + ratio, sum * ratio + 1.0F);
        highest = maximum(highest, density);
    }
    return highest + fastLog(sum);
}

void mixtureLogRatioRowOnTarget(const uint8_t* bgr, int count, const Mixture& object,
                                const Mixture& background, float* out) {
    constexpr int kRun = 128;
    float channels[3][kRun] = {};
    for (int start = 0; start < count; start += kRun) {
        const int length = std::min(kRun, count - start);
        for (int x = 0; x < length; ++x) {
            for (float* channel : channels) channel[x] = *bgr++;
        }
        for (int x = 0; x < length; x += kLanes) {
            const Real blue = load(channels[0] + x);
            const Real green = load(channels[1] + x);
            const Real red = load(channels[2] + x);
            store(channels[0] + x, mixtureLogDensity(object, blue, green, red) -
                                       mixtureLogDensity(background, blue, green, red));
        }
        std::copy_n(channels[0], length, out + start);
    }
}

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

HWY_EXPORT(mixtureLogRatioRowOnTarget);
HWY_EXPORT(applyLayersOnTarget);

void mixtureLogRatioRow(const uint8_t* bgr, int count, const Mixture& object, const Mixture& background,
                        float* out) {
    HWY_DYNAMIC_DISPATCH(mixtureLogRatioRowOnTarget)(bgr, count, object, background, out);
}

void applyLayers(const std::vector<Layer>& layers, const float* const* inputs, int count, float* out) {
    HWY_DYNAMIC_DISPATCH(applyLayersOnTarget)(layers, inputs, count, out);
}

}  // namespace tapcut
#endif
