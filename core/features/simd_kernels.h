// The features' arithmetic-heavy loops, compiled for every SIMD target.
#pragma once

#include "core/features/colour_mixture.h"
#include "core/features/network.h"

namespace tapcut {

void mixtureLogRatioRow(const uint8_t* bgr, int count, const Mixture& object, const Mixture& background,
                        float* out);

/// `inputs` has one pointer to `count` values for each input of the first layer.
void applyLayers(const std::vector<Layer>& layers, const float* const* inputs, int count, float* out);

}  // namespace tapcut
