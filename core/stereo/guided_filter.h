#pragma once

#include <Eigen/Core>
#include <opencv2/core.hpp>
#include <span>

#include "core/base/plane.h"

namespace tapcut {

/// Smooths planes without crossing a colour image's edges (He, Sun and Tang, 2010). Windows are cut off at
/// the image's border.
class GuidedFilter {
public:
    /// `epsilon` is the colour variance, in squared grey levels, below which an area counts as flat.
    GuidedFilter(const cv::Mat3b& guide, int radius, float epsilon);

    /// In place, on all threads.
    void apply(std::span<Plane<float>> planes) const;

private:
    struct Statistics {
        Eigen::Vector3f mean;
        Eigen::Matrix3f inverseCovariance;
    };

    void applyToFour(std::span<Plane<float>> planes) const;

    int radius_;
    Plane<Eigen::Vector4f> colours_;  ///< With a 1 at the end.
    Plane<Statistics> windows_;
};

}  // namespace tapcut
