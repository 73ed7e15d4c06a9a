// Planes at other sizes, and over other parts of the image.
#pragma once

#include "core/base/run_mask.h"

namespace tapcut {

/// By area when it shrinks, and else linearly.
cv::Mat resized(const cv::Mat& plane, cv::Size size);

/// By the nearest pixel. Empty labels stay empty.
cv::Mat1b resizedLabels(const cv::Mat1b& labels, cv::Size size);

/// Redraws `plane`, which covers `from`, so that it covers `to` at `size`. What it lacks is `outside`.
cv::Mat reframe(const cv::Mat& plane, cv::Rect from, cv::Rect to, cv::Size size, double outside);

/// The mask in a plane of `size` that covers `frame`: 255 where it holds a pixel's centre.
cv::Mat1b sampled(const RunMask& mask, cv::Rect frame, cv::Size size);

/// The same, but wherever it touches a pixel at all, so that thin parts survive.
cv::Mat1b touched(const RunMask& mask, cv::Rect2d frame, cv::Size size);

/// The pixels that are not 0 in a plane that covers `frame`, at the image's own size.
RunMask maskOver(const cv::Mat1b& plane, cv::Rect frame);

/// Where `rect` lies in a plane of `size` that covers `frame`. It keeps at least one pixel.
cv::Rect toPixels(cv::Rect rect, cv::Rect frame, cv::Size size);

/// `size` scaled to about this many pixels.
cv::Size scaledToPixels(cv::Size size, double pixels);

}  // namespace tapcut
