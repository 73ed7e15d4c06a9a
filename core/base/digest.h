#pragma once

#include <opencv2/core.hpp>
#include <string>
#include <string_view>

namespace tapcut {

/// 32 hexadecimal digits that tell contents apart. It is quick, and no defence against forgery.
std::string digestOf(std::string_view bytes);

/// Of the size, the type and the values.
std::string digestOf(const cv::Mat& plane);

}  // namespace tapcut
