// A network's inner loop, compiled for every SIMD target.
#pragma once

#include "core/segment/predictors/network.h"

namespace tapcut {

/// `inputs` has one pointer to `count` values for each input of the first layer.
void applyLayers(const std::vector<Layer>& layers, const float* const* inputs, int count, float* out);

}  // namespace tapcut
