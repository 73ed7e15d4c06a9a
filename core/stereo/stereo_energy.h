// A rectified pair as an energy whose labels are the left image's disparities, in whole pixels.
#pragma once

#include <opencv2/core.hpp>

#include "core/infer/energy.h"

namespace tapcut {

struct StereoEnergy {
    Energy energy;
    float temperature = 1;
};

/// The mean-field paper's: Birchfield and Tomasi's matching cost and 20 min(|a - b|, 2), at T = 20.
StereoEnergy paperStereoEnergy(const cv::Mat3b& left, const cv::Mat3b& right, int disparities);

/// Colour, gradient and census costs pooled by a guided filter (after Rhemann and others, 2011), muted
/// where the two views disagree, and smoothness that relaxes at colour edges.
StereoEnergy filteredStereoEnergy(const cv::Mat3b& left, const cv::Mat3b& right, int disparities);

/// A number of disparities that covers the scene, from matching reduced copies.
int estimateDisparities(const cv::Mat3b& left, const cv::Mat3b& right);

}  // namespace tapcut
