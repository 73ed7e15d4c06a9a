#pragma once

#include "core/features/plane_math.h"

namespace tapcut {

/// Smooths planes without crossing a colour image's edges (He, Sun and Tang, 2010).
class GuidedFilter {
public:
    /// `epsilon` is the colour variance, in squared grey levels, below which an area counts as flat.
    GuidedFilter(const cv::Mat3b& guide, int radius, float epsilon);

    cv::Mat1f operator()(const cv::Mat1f& plane) const;

private:
    cv::Mat4f mean(const cv::Mat4f& plane) const;

    int radius_;
    cv::Mat4f colours_;  ///< With a 1 after each, so that one product gives every sum that is needed.
    cv::Mat4f means_;
    std::vector<Eigen::Matrix4f> inverses_;  ///< Of each window's colour covariance.
};

}  // namespace tapcut
