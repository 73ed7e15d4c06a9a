// Small operations that several features share.
#pragma once

#include <Eigen/Core>
#include <opencv2/core.hpp>
#include <vector>

#include "core/base/plane.h"

namespace tapcut {

using Planes = std::vector<cv::Mat1f>;

/// Four related planes side by side, so that a recursion along a row runs on all of them in one SIMD step.
using Quad = Eigen::Array4f;
using QuadPlane = Plane<Quad>;

QuadPlane interleave(const Planes& four);
Planes separate(const QuadPlane& quads);

cv::Mat1f blurred(const cv::Mat1f& plane, double sigma);
cv::Mat1f sigmoid(const cv::Mat1f& score);
cv::Mat1f logOf(const cv::Mat1f& plane, float offset);

/// By a square.
cv::Mat1b eroded(const cv::Mat1b& mask, int radius);
cv::Mat1b dilated(const cv::Mat1b& mask, int radius);

/// 1 where the mask is set, else 0.
cv::Mat1f indicator(const cv::Mat1b& mask);

/// Pixels to the nearest set pixel of the mask; the view's diagonal if none is set.
cv::Mat1f distanceTo(const cv::Mat1b& mask);

/// Pixels to the mask's boundary, positive inside.
cv::Mat1f signedDistance(const cv::Mat1b& mask);

/// The squared gradient, summed over the planes.
cv::Mat1f squaredGradient(const Planes& planes);

/// A plane of function(a[i], b[i], ...). The planes must be continuous.
template <class Function, class... Others>
cv::Mat1f mapPlanes(Function function, const cv::Mat1f& first, const Others&... others) {
    cv::Mat1f result(first.size());
    [&, count = first.total()](float* __restrict out, const auto*... in) {
        for (size_t i = 0; i < count; ++i) out[i] = function(in[i]...);
    }(result[0], first[0], others[0]...);
    return result;
}

}  // namespace tapcut
