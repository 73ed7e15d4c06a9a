// Scores of a result against the truth, which holds kObject, kBackground, and kUnmarked to ignore.
// A mask is set wherever it is not 0.
#pragma once

#include <opencv2/core.hpp>

#include "core/base/plane.h"

namespace tapcut {

/// Intersection over union; 1 if both are empty.
double iou(const cv::Mat1b& mask, const cv::Mat1b& truth);

/// The F-measure of boundary pixels that lie within two pixels of the other boundary.
double boundaryAccuracy(const cv::Mat1b& mask, const cv::Mat1b& truth);

/// The mean squared error of the object's probability.
double brierScore(const cv::Mat1f& probability, const cv::Mat1b& truth);

/// The same over all classes' planes, halved so that two classes give the figure above.
double brierScore(const std::vector<Plane<float>>& probability, const cv::Mat1b& classes);

/// The share of labelled pixels that have the right class.
double pixelAccuracy(const cv::Mat1b& labels, const cv::Mat1b& classes);

}  // namespace tapcut
