// The colour mixtures' inner loop, compiled for every SIMD target.
#pragma once

#include "core/features/colour/colour_mixture.h"

namespace tapcut {

void mixtureLogRatioRow(const uint8_t* bgr, int count, const Mixture& object, const Mixture& background,
                        float* out);

}  // namespace tapcut
