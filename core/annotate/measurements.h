#pragma once

#include "core/base/run_mask.h"

namespace tapcut {

/// In pixels, from the image's top left corner.
struct Measurements {
    double area = 0;
    double perimeter = 0;
    cv::Point2d centroid;
    cv::Rect2d box;
};

/// The mask must not be empty.
Measurements measure(const RunMask& mask);

}  // namespace tapcut
