#include "core/segment/cascade.h"

#include <opencv2/imgproc.hpp>

#include "core/base/mat_view.h"
#include "core/segment/stage.h"

namespace tapcut {
namespace {

cv::Rect withContext(cv::Rect rect, double share, cv::Rect image) {
    return grown(rect, 4 + cvRound(share * std::sqrt(rect.area()))) & image;
}

}  // namespace

cv::Rect promptFrame(const Prompts& prompts, cv::Size image) {
    const cv::Rect whole({}, image);
    if (prompts.kind() == PromptKind::Outline)
        return withContext(prompts.outlineBounds(image) | prompts.ink(image).marks.object.bounds(), 0.25,
                           whole);
    const std::optional<cv::Rect> box = prompts.box(image);
    return box ? withContext(*box, 0.2, whole) : whole;
}

Cascade::Cascade(const Image& image, Prompts prompts, int workingPixels)
    : image_(&image),
      prompts_(std::move(prompts)),
      workingPixels_(workingPixels),
      frame_(promptFrame(prompts_, image.size())) {}

void Cascade::zoom() {
    const cv::Rect object = estimate_.boundsAbove(-1.5, 1);
    const cv::Rect closer =
        withContext(object | prompts_.ink(image_->size()).marks.object.bounds(), 0.3, frame_);
    if (closer.empty() || closer.area() > 0.6 * frame_.area()) return;  // Not worth a second set of features.
    frame_ = closer;
    release();
}

Cues& Cascade::prepare(const Stage& stage) {
    if (stage.zoom && !zoomed_ && !estimate_.empty()) zoom();
    zoomed_ = true;
    if (!cues_) {
        cues_ = std::make_unique<Cues>(
            View(*image_, prompts_, frame_, scaledToPixels(frame_.size(), workingPixels_)), estimate_);
    }
    return *cues_;
}

void Cascade::run(const Stage& stage) {
    Cues& cues = prepare(stage);
    const View& view = cues.view();
    cv::Mat1f score = stageBias(stage, cues);
    if (stage.pairwise.empty()) {
        score = mapPlanes([](float value) { return std::clamp(value, -kCertain, kCertain); }, score);
    } else {
        if (stage.pairwise != pairwise_) {
            energy_.weights = edgeWeights(view.image, stage.pairwise);
            pairwise_ = stage.pairwise;
            cut_ = std::make_unique<GridCut>();
        }
        imposePrompts(score, view, stage.markCost);
        energy_.bias = toPlane(score);
        asMat(cut_->solve(energy_)).convertTo(score, CV_32F, 2 * kCertain, -kCertain);
    }
    imposePrompts(score, view, kCertain);
    zoomed_ = false;
    // Colours cannot be learned from a mask that has vanished, so the last estimate stands.
    if (!stage.pairwise.empty() && hasCollapsed(score > 0, view)) return;
    estimate_ = {frame_, view.image, score};
    cues.setEstimate(estimate_);
}

void Cascade::release() {
    cues_.reset();
    pairwise_.clear();
    energy_ = {};
    cut_.reset();
}

cv::Mat1b promptShape(const View& view) {
    if (!view.outline.empty()) return view.outline;
    cv::Mat1b shape(view.size(), 0);
    const cv::Point2f centre = cv::Point2f(view.box.tl() + view.box.br() - cv::Point(1, 1)) / 2;
    cv::ellipse(shape, cv::RotatedRect(centre, view.box.size(), 0), 255, cv::FILLED);
    return shape;
}

bool hasCollapsed(const cv::Mat1b& mask, const View& view) {
    if (view.kind == PromptKind::Marks || cv::countNonZero(view.marks == kBackground) > 0) return false;
    if (view.kind == PromptKind::Outline)
        return cv::countNonZero(mask) < 0.1 * cv::countNonZero(view.outline);
    // A wire across the box has little area, but it still spans the box.
    return cv::countNonZero(mask) < 0.05 * view.box.area() &&
           cv::boundingRect(mask).area() < 0.1 * view.box.area();
}

}  // namespace tapcut
