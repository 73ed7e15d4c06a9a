#include "core/features/shape/seeds.h"

#include <opencv2/imgproc.hpp>

#include "core/base/mat_view.h"

namespace tapcut {
namespace {

// In units of the square root of the outline's area.
constexpr double kCoreDepth = 0.08;
constexpr double kRingStart = 0.05;
constexpr double kSurroundStart = 0.2;
constexpr double kRingEnd = 0.35;

cv::Mat1b outsideOf(cv::Rect rect, cv::Size size) {
    cv::Mat1b mask(size, 255);
    if (!rect.empty()) mask(rect) = 0;
    return mask;
}

}  // namespace

Seeds::Seeds(Cues& cues) {
    const View& view = cues.view();
    object = view.marks == kObject;
    background = view.marks == kBackground;
    core = cv::Mat1b(view.size(), 0);
    surround = outsideOf(view.box, view.size());
    objectSamples = object.clone();
    backgroundSamples = background | surround;
    if (view.kind == PromptKind::Outline) {
        const cv::Mat1f& distance = cues["distance"];
        double deepest = 0;
        cv::minMaxLoc(distance, nullptr, &deepest);
        core = distance >= std::min(kCoreDepth, deepest / 2);
        surround |= distance < -kSurroundStart;
        objectSamples |= core;
        backgroundSamples |= (distance < -kRingStart) & (distance > -kRingEnd);
    } else if (view.kind == PromptKind::Box) {
        const cv::Point2f centre = cv::Point2f(view.box.tl() + view.box.br() - cv::Point(1, 1)) / 2;
        cv::ellipse(core, cv::RotatedRect(centre, cv::Size2f(view.box.size()) * 0.35F, 0), 255, cv::FILLED);
        objectSamples(view.box) = 255;
    }
    if (cv::countNonZero(surround) < std::min(view.image.rows, view.image.cols)) {
        surround |= outsideOf(grown(bounds(surround), -1), view.size());
    }
    if (cv::countNonZero(backgroundSamples) == 0) backgroundSamples = surround.clone();
    core.setTo(0, background);
    surround.setTo(0, object);
    backgroundSamples.setTo(0, object);
    objectSamples.setTo(0, background);
}

}  // namespace tapcut
