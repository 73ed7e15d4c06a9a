#include "core/segment/cascade.h"

#include <opencv2/imgproc.hpp>

#include "core/base/mat_view.h"
#include "core/features/pretrained/sights.h"
#include "core/segment/stage.h"

namespace tapcut {
namespace {

cv::Rect withContext(cv::Rect rect, double share, cv::Rect image) {
    return grown(rect, 4 + cvRound(share * std::sqrt(rect.area()))) & image;
}

/// The mask that the person is looking at, as an estimate.
Estimate estimateOf(const RunMask& mask, cv::Rect image) {
    constexpr double kPixels = 256 * 256;
    const cv::Rect frame = withContext(mask.bounds(), 0.05, image);
    const cv::Size size = scaledToPixels(frame.size(), std::min<double>(kPixels, frame.area()));
    // At twice the size first, so that the edge lies between pixels.
    const cv::Mat1b coverage = resized(sampled(mask, frame, size == frame.size() ? size : size * 2), size);
    Estimate estimate{frame};
    coverage.convertTo(estimate.score, CV_32F, 2 * kCertain / 255, -kCertain);
    return estimate;
}

/// The person has chosen one reading of a click. A close-up may then sharpen it, but not put another in its
/// place.
void keepToChoice(Candidates& candidates, int reading, bool seenBefore) {
    constexpr float kAlike = 0.88F;
    const Candidate chosen =
        seenBefore ? Candidate{candidates.evidence.score, candidates.evidence.score > 0, kAlike, 0, reading}
                   : candidates.all[reading - 1];
    std::erase_if(candidates.all, [&](const Candidate& one) {
        return !seenBefore || overlapOf(one.mask, chosen.mask) < kAlike;
    });
    if (candidates.all.empty()) candidates.all = {chosen};
}

}  // namespace

cv::Mat1f meritsOf(const Candidates& candidates, const Network& judge) {
    return judge.empty() ? traitsOf(candidates, {"expected"})[0]
                         : sigmoid(judge.apply(traitsOf(candidates, judge.inputs)));
}

cv::Rect promptFrame(const Prompts& prompts, cv::Size image) {
    const cv::Rect whole({}, image);
    if (prompts.kind() == PromptKind::Outline)
        return withContext(prompts.outlineBounds(image) | prompts.ink(image).marks.object.bounds(), 0.25,
                           whole);
    const std::optional<cv::Rect> box = prompts.box(image);
    return box ? withContext(*box, 0.2, whole) : whole;
}

Cascade::Cascade(const Image& image, Prompts prompts, const Recipe& recipe, const Request& request)
    : image_(&image),
      sam_(recipe.sam.get()),
      workingPixels_(recipe.workingPixels),
      prompts_(std::move(prompts)),
      closeUps_(request.closeUps),
      cancel_(request.solver.cancel),
      frame_(promptFrame(prompts_, image.size())) {
    if (sam_ == nullptr && recipe.asksSam()) throw std::logic_error("The pretrained network is not loaded.");
    if (!request.previous.empty() && recipe.asksSam() && recipe.stages.front().inquiry)
        estimate_ = estimateOf(request.previous, image.bounds());
}

cv::Rect Cascade::knownBounds() const {
    const cv::Size size = image_->size();
    if (const std::optional<cv::Rect> box = prompts_.box(size)) return *box;
    const cv::Rect marked = prompts_.ink(size).marks.object.bounds();
    const cv::Rect estimated =
        estimate_.empty() ? cv::Rect() : estimate_.boundsAbove(0, 0) & image_->bounds();
    return marked | (estimated.empty() ? prompts_.outlineBounds(size) : estimated);
}

bool Cascade::mayLookAt(const Sight& sight) {
    if (closeUps_ == Request::CloseUps::Always || sight == overviewOf(image_->size())) return true;
    if (closeUps_ == Request::CloseUps::Never) return false;
    const bool atHand = sam_->embeddingAtHand(*image_, sight) != nullptr;
    makeshift_ = makeshift_ || !atHand;
    return atHand;
}

void Cascade::askAbout(const Sight& wanted, const Inquiry& inquiry) {
    const Sight sight = mayLookAt(wanted) ? wanted : overviewOf(image_->size());
    candidates_.reset();
    if (const Sam::Embedding embedding = sam_->embed(*image_, sight, cancel_))
        candidates_ = ask(*sam_, *embedding, inquiry.questions, {prompts_, estimate_, sight, image_->size()});
}

const Candidates* Cascade::candidates(const Stage& stage) {
    const cv::Size size = image_->size();
    if (!candidates_) {
        askAbout(stage.inquiry->closeUp ? closeUpOf(knownBounds(), size) : overviewOf(size), *stage.inquiry);
        // A box says where the object ends. Without one, it may turn out larger than was known.
        if (candidates_ && !prompts_.box(size) && candidates_->overflow())
            askAbout(closeUpOf(candidates_->evidence.sight.frame, size), *stage.inquiry);
    }
    return candidates_ ? &*candidates_ : nullptr;
}

void Cascade::takeVerdict(const Stage& stage) {
    const cv::Size size = image_->size();

    const Stroke* click = prompts_.empty() ? nullptr : std::get_if<Stroke>(&prompts_[0]);
    if (click != nullptr && click->reading > 0 && click == newestMark(prompts_))
        keepToChoice(*candidates_, click->reading, !estimate_.empty());
    const cv::Mat1f merits = meritsOf(*candidates_, stage.inquiry->judge);
    const cv::Rect known = knownBounds();
    const auto verdict =
        std::make_shared<const Verdict>(verdictOn(*candidates_, merits, prompts_, estimate_));
    const cv::Rect answered =
        Estimate{verdict->frame, {}, cv::max(verdict->best, verdict->blend)}.boundsAbove(0, 1);
    frame_ = withContext(prompts_.box(size) ? known : (known | answered | prompts_.outlineBounds(size)), 0.12,
                         image_->bounds());
    workingPixels_ = stage.inquiry->workingPixels;
    release();
    const View view(*image_, prompts_, frame_, scaledToPixels(frame_.size(), workingPixels_));
    estimate_ = {frame_, view.image,
                 reframe(verdict->best, verdict->frame, frame_, view.size(), -kCertain).clone(), verdict};
    imposePrompts(estimate_.score, view, kCertain);
    cues_ = std::make_unique<Cues>(view, estimate_);
}

void Cascade::zoom() {
    const cv::Rect object = estimate_.boundsAbove(-1.5, 1);
    const cv::Rect closer =
        withContext(object | prompts_.ink(image_->size()).marks.object.bounds(), 0.3, frame_);
    if (closer.empty() || closer.area() > 0.6 * frame_.area()) return;  // Not worth a second set of features.
    frame_ = closer;
    release();
}

Cues& Cascade::prepare(const Stage& stage) {
    if (!framed_ && stage.zoom && !estimate_.empty()) zoom();
    if (!framed_ && stage.inquiry && candidates(stage) != nullptr) takeVerdict(stage);
    framed_ = true;
    candidates_.reset();
    if (!cues_) {
        cues_ = std::make_unique<Cues>(
            View(*image_, prompts_, frame_, scaledToPixels(frame_.size(), workingPixels_)), estimate_);
    }
    return *cues_;
}

void Cascade::run(const Stage& stage) {
    // The overview has had its say.
    if (stage.inquiry && !framed_ && estimate_.verdict &&
        !mayLookAt(closeUpOf(knownBounds(), image_->size())))
        return;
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
    framed_ = false;
    // Colours cannot be learned from a mask that has vanished, so the last estimate stands.
    if (!stage.pairwise.empty() && hasCollapsed(score > 0, view)) return;
    estimate_ = {frame_, view.image, score, estimate_.verdict};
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
