#include "core/learn/evaluate/metrics.h"

#include <opencv2/imgproc.hpp>

#include "core/annotate/labels.h"
#include "core/base/mat_view.h"
#include "core/features/plane_math.h"

namespace tapcut {
namespace {

cv::Mat1b rimOf(const cv::Mat1b& mask) {
    cv::Mat1b inner;
    cv::erode(mask, inner, cv::Mat1b(3, 3, 1));
    return mask & ~inner;
}

double shareNear(const cv::Mat1b& rim, const cv::Mat1b& other) {
    const int total = cv::countNonZero(rim);
    return total == 0 ? 1 : cv::countNonZero(rim & (distanceTo(other) <= 2)) / static_cast<double>(total);
}

}  // namespace

double iou(const cv::Mat1b& mask, const cv::Mat1b& truth) {
    const cv::Mat1b found = (mask != 0) & (truth != kUnmarked);
    const cv::Mat1b object = truth == kObject;
    const int either = cv::countNonZero(found | object);
    return either == 0 ? 1 : cv::countNonZero(found & object) / static_cast<double>(either);
}

double boundaryAccuracy(const cv::Mat1b& mask, const cv::Mat1b& truth) {
    const cv::Mat1b found = rimOf(mask != 0);
    const cv::Mat1b wanted = rimOf(truth == kObject);
    // Any boundary within a band of ignored pixels is right.
    const cv::Mat1b ignored = truth == kUnmarked;
    const double precision = shareNear(found, wanted | ignored);
    const double recall = shareNear(wanted, found | (ignored & (distanceTo(found) <= 2)));
    return precision + recall == 0 ? 0 : 2 * precision * recall / (precision + recall);
}

double brierScore(const cv::Mat1f& probability, const cv::Mat1b& truth) {
    const cv::Mat1f error = probability - indicator(truth == kObject);
    return cv::mean(error.mul(error), truth != kUnmarked)[0];
}

double brierScore(const std::vector<Plane<float>>& probability, const cv::Mat1b& classes) {
    double total = 0;
    for (int label = 0; const Plane<float>& plane : probability)
        total += brierScore(asMat(plane), oneAgainstTheRest(classes, label++));
    return total / 2;
}

double pixelAccuracy(const cv::Mat1b& labels, const cv::Mat1b& classes) {
    return cv::mean(labels == classes, classes != kUnmarked)[0] / 255;
}

}  // namespace tapcut
