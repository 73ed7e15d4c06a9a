// Lets OpenCV work on a Plane in place.
#pragma once

#include <opencv2/core.hpp>

#include "core/base/plane.h"

namespace tapcut {

/// Shares the plane's memory, so it must not outlive the plane.
template <class T>
cv::Mat_<T> asMat(const Plane<T>& plane) {
    return cv::Mat_<T>(plane.height(), plane.width(), const_cast<T*>(plane.row(0)));
}

template <class T>
Plane<T> toPlane(const cv::Mat_<T>& mat) {
    Plane<T> plane(mat.cols, mat.rows);
    mat.copyTo(asMat(plane));
    return plane;
}

inline cv::Rect bounds(const cv::Mat& mat) {
    return {0, 0, mat.cols, mat.rows};
}

inline cv::Rect grown(const cv::Rect& rect, int margin) {
    return {rect.x - margin, rect.y - margin, rect.width + 2 * margin, rect.height + 2 * margin};
}

}  // namespace tapcut
