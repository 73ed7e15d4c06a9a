// Fits a per-pixel network to labelled pixels by Adam on the logistic loss.
#pragma once

#include <Eigen/Core>

#include "core/learn/objectives/weight_fit.h"
#include "core/segment/predictors/network.h"

namespace tapcut {

/// Pixels drawn from one image.
struct PixelSamples {
    Eigen::MatrixXf features;  ///< A column per pixel.
    Eigen::ArrayXf labels;     ///< 0 or 1.
    Eigen::ArrayXf importance;
    float leniency = 0;  ///< From 0 to 1: how much less a pixel pulls once the network has it quite wrong.
};

/// Draws about `count` pixels from continuous planes, with chances in proportion to `interest`. Their
/// importance undoes that bias, so the fitted probabilities stay honest, and adds up to about `total`.
PixelSamples drawPixels(const Planes& planes, const cv::Mat1b& isObject, const cv::Mat1f& interest, int count,
                        float total, cv::RNG& random);

/// A network with layers is tuned gently from where it stands. One without gets hidden layers of these
/// widths and is trained from a random start.
void fitNetwork(Network& network, const std::vector<int>& hidden, const std::vector<PixelSamples>& images,
                cv::RNG& random, const Watchers& watchers);

}  // namespace tapcut
