// A small per-pixel network that weighs features against each other. Its output is one more unary feature.
#pragma once

#include <string>

#include "core/features/plane_math.h"

namespace tapcut {

struct Layer {
    int inputs = 0;
    std::vector<float> weights;  ///< `inputs` numbers for each output.
    std::vector<float> biases;   ///< One for each output.
};

/// Rectified layers, and a linear last layer with one output: the log ratio of object to background.
struct Network {
    std::vector<std::string> inputs;
    std::vector<Layer> layers;

    bool empty() const { return layers.empty(); }

    /// `planes` are continuous, of one size, and in the order of `inputs`.
    cv::Mat1f apply(const Planes& planes) const;
};

}  // namespace tapcut
