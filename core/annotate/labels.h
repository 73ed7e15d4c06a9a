// Planes whose pixels are labels: marks, true classes and results.
#pragma once

#include <map>

#include "core/base/run_mask.h"

namespace tapcut {

/// Higher values are further classes.
inline constexpr uint8_t kBackground = 0;
inline constexpr uint8_t kObject = 1;
inline constexpr uint8_t kUnmarked = 255;

/// The bounds of the pixels that have `label`.
cv::Rect boundsOf(const cv::Mat1b& marks, uint8_t label);

/// `label` becomes the object and every other class the background. An empty plane stays empty.
cv::Mat1b oneAgainstTheRest(const cv::Mat1b& marks, uint8_t label);

/// Every class counts as the object.
cv::Mat1b anyClassAsObject(const cv::Mat1b& classes);

/// A pixel is marked if any that it covers is, so that thin strokes survive.
cv::Mat1b resizedMarks(const cv::Mat1b& marks, cv::Size size);

/// A mask for each value but `leftOut`, in one pass. The plane holds bytes or ints.
template <class T>
std::map<int, RunMask> masksByValue(const cv::Mat_<T>& values, int leftOut = 0, cv::Point origin = {});

/// Sets the pixels of `canvas`, which covers `frame`, whose centres lie inside the polygon.
void fillPolygon(cv::Mat1b& canvas, cv::Rect frame, const std::vector<cv::Point2f>& polygon, uint8_t value);

}  // namespace tapcut
