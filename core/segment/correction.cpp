#include "core/segment/correction.h"

#include <opencv2/imgproc.hpp>

namespace tapcut {
namespace {

constexpr double kSteps = 16;
constexpr double kCorrectingShare = 0.3;

cv::Mat1b dilated(const cv::Mat1b& mask, int radius) {
    cv::Mat1b result;
    cv::dilate(mask, result, cv::Mat1b(2 * radius + 1, 2 * radius + 1, 1));
    return result;
}

}  // namespace

Baseline makeBaseline(cv::Rect frame, const cv::Mat1f& score) {
    Baseline baseline{frame, {}};
    score.convertTo(baseline.score, CV_8S, kSteps);
    return baseline;
}

cv::Mat1f scoreOf(const Baseline& baseline) {
    cv::Mat1f score;
    baseline.score.convertTo(score, CV_32F, 1 / kSteps);
    return score;
}

cv::Mat1f confineToStroke(const cv::Mat1f& score, const View& view, const cv::Mat1b& stroke,
                          const Baseline& baseline) {
    cv::Mat1f before = reframe(scoreOf(baseline), baseline.frame, view.frame, view.size(), -kCertain);
    const cv::Mat1b wasObject = before > 0;
    const cv::Mat1b painted = stroke != kUnmarked;
    const cv::Mat1b contradicting =
        ((stroke == kObject) & ~wasObject) | ((stroke == kBackground) & wasObject);
    if (cv::countNonZero(contradicting) < kCorrectingShare * cv::countNonZero(painted) ||
        cv::countNonZero(wasObject) == 0) {
        return score;
    }
    // Slivers along the old boundary would join everything up, so only changes with some body count.
    cv::Mat1b changed;
    cv::morphologyEx(wasObject ^ (score > 0), changed, cv::MORPH_OPEN, cv::Mat1b(3, 3, 1));
    changed |= dilated(painted, 6);
    cv::Mat1i parts;
    std::vector<uint8_t> touched(cv::connectedComponents(changed, parts));
    std::vector<cv::Point> points;
    cv::findNonZero(painted, points);
    for (const cv::Point point : points) touched[parts(point)] = 255;
    std::transform(parts[0], parts[0] + parts.total(), changed[0], [&](int part) { return touched[part]; });
    score.copyTo(before, dilated(changed, 4));
    return before;
}

}  // namespace tapcut
