#pragma once

#include <opencv2/core.hpp>

namespace tapcut {

/// The object on a transparent ground, as BGRA that is not premultiplied. A pixel on the mask's edge gets
/// the share of object that explains its colour, and that colour with the background taken out.
cv::Mat4b cutout(const cv::Mat3b& image, const cv::Mat1b& mask);

}  // namespace tapcut
