#include "core/features/colour/mixture_kernel.h"

#include <algorithm>

#include "core/base/simd/kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/features/colour/mixture_kernel.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tapcut {
namespace HWY_NAMESPACE {

#include "core/base/simd/number.inl"
// These are written in terms of the number type.
#include "core/base/simd/fast_math.inl"
#include "core/features/colour/gaussian_density.inl"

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

}  // namespace HWY_NAMESPACE
}  // namespace tapcut
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tapcut {

HWY_EXPORT(mixtureLogRatioRowOnTarget);

void mixtureLogRatioRow(const uint8_t* bgr, int count, const Mixture& object, const Mixture& background,
                        float* out) {
    HWY_DYNAMIC_DISPATCH(mixtureLogRatioRowOnTarget)(bgr, count, object, background, out);
}

}  // namespace tapcut
#endif
