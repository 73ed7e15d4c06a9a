#include "core/segment/segmenter.h"

#include <opencv2/imgproc.hpp>
#include <utility>

#include "core/base/mat_view.h"
#include "core/base/memory.h"
#include "core/segment/cascade.h"
#include "core/segment/stage.h"

namespace tapcut {
namespace {

constexpr double kLargestWholeImage = 600'000;
constexpr double kPreviewPixels = 250'000;
constexpr double kLargestEnlargement = 12;  // In pixels; the boundary network has seen no more.
constexpr double kBytesPerPixel = 50;
constexpr double kBeyondBand = 0.98 * kCertain;  // Of a softened cut: about 2.5 pixels from its boundary.

/// A frame that holds all that is likely to be object.
cv::Rect likelyFrame(const Estimate& estimate, const Prompts& prompts, cv::Rect image) {
    const cv::Rect object = estimate.boundsAbove(-3, 4);
    return (grown(object, 2) | boundsOf(prompts.marks, kObject) | prompts.box.value_or(cv::Rect()) |
            outlineBounds(prompts, image.size())) &
           image;
}

bool asksForObject(const Prompts& prompts, const Request& request) {
    return (request.baseline && request.stroke.empty()) || prompts.kind() != PromptKind::Marks ||
           !boundsOf(prompts.marks, kObject).empty();
}

/// A cut's labels as the soft estimate that the boundary network expects.
Estimate softened(const Plane<uint8_t>& labels, const View& view) {
    cv::Mat1f score;
    asMat(labels).convertTo(score, CV_32F, 2 * kCertain, -kCertain);
    return {view.frame, view.image, blurred(score, 1)};
}

}  // namespace

cv::Size previewSize(cv::Size frame) {
    return frame.area() > kLargestWholeImage ? scaledToPixels(frame, kPreviewPixels) : frame;
}

std::shared_ptr<const Baseline> baselineOfMask(const cv::Mat1b& mask, cv::Rect frame) {
    cv::Mat1f score;
    reframe(mask, frame, frame, previewSize(frame.size()), 0)
        .convertTo(score, CV_32F, 2 * kCertain / 255, -kCertain);
    return std::make_shared<Baseline>(makeBaseline(frame, score));
}

View firstFineView(const Pyramid& pyramid, const Prompts& prompts, const Recipe& recipe,
                   const Estimate& estimate, cv::Rect alsoCover) {
    cv::Rect frame = pyramid.bounds();
    if (frame.area() > kLargestWholeImage) {
        if (!recipe.boundary.empty() && !estimate.empty()) {
            frame = likelyFrame(estimate, prompts, frame) | alsoCover;
        } else {
            frame = Cascade(pyramid, prompts, 1).frame();
        }
    }
    return {pyramid, prompts, frame, previewSize(frame.size())};
}

cv::Mat1b Segmentation::wholeMask() const {
    return reframe(mask, frame, {{}, imageSize}, imageSize, 0) > 127;
}

cv::Mat1f Segmentation::wholeProbability() const {
    return reframe(probability, frame, {{}, imageSize}, imageSize, 0);
}

Segmenter::Segmenter(std::shared_ptr<const Pyramid> pyramid, std::shared_ptr<const Model> model)
    : pyramid_(std::move(pyramid)), model_(std::move(model)) {}

Estimate Segmenter::coarseEstimate(const Prompts& prompts, const Recipe& recipe, Cancel cancel) {
    Cascade cascade(*pyramid_, prompts, recipe.workingPixels);
    for (const Stage& stage : recipe.stages) {
        if (!cancel.requested()) cascade.run(stage, coarseCut_);
    }
    return cascade.estimate();
}

std::pair<View, Estimate> Segmenter::firstFineStep(const Prompts& prompts, const Recipe& recipe,
                                                   const Request& request, Segmentation& result) {
    const bool hasBaseline = request.baseline && (!recipe.boundary.empty() || request.enlargesBaseline);
    if (hasBaseline && request.stroke.empty()) {
        result.baseline = request.baseline;
        const View view(*pyramid_, prompts, result.baseline->frame, result.baseline->score.size());
        return {view, {view.frame, view.image, scoreOf(*result.baseline)}};
    }
    const Estimate estimate = coarseEstimate(prompts, recipe, request.solver.cancel);
    const View view = firstFineView(*pyramid_, prompts, recipe, estimate,
                                    hasBaseline ? request.baseline->frame : cv::Rect());
    if (recipe.boundary.empty() || estimate.empty() || request.solver.cancel.requested())
        return {view, estimate};
    cv::Mat1f score = enlargedScore(recipe.boundary, estimate, view);
    if (hasBaseline) {
        score = confineToStroke(score, view, resizedMarks(request.stroke(view.frame), view.size()),
                                *request.baseline);
    }
    imposePrompts(score, view, kCertain);
    result.baseline = std::make_shared<Baseline>(makeBaseline(view.frame, score));
    return {view, {view.frame, view.image, scoreOf(*result.baseline)}};
}

void Segmenter::buildEnergy(const View& view, const Estimate& estimate, const Recipe& recipe) {
    if (recipe_ != &recipe || frame_ != view.frame || asMat(energy_.bias).size() != view.size()) {
        energy_ = {};
        recipe_ = nullptr;
        energy_.weights = edgeWeights(view.image, recipe.energy.pairwise);
        energy_.bias = Plane<float>(view.image.cols, view.image.rows);
        frame_ = view.frame;
        recipe_ = &recipe;
        cut_.forget();
        marginals_.forget();
    }
    Cues cues(view, estimate);
    const cv::Mat1f bias = stageBias(recipe.energy, cues);
    bias.copyTo(asMat(energy_.bias));
    const bool bothKnown = view.kind != PromptKind::Marks || !boundsOf(view.marks, kBackground).empty();
    reusableBias_ =
        recipe.boundary.empty() && bothKnown && bias.total() <= kLargestWholeImage ? bias : cv::Mat1f();
    cut_.forget();  // Every bias has changed, and the boundary may have moved out of the old graph.
}

void Segmenter::pinOutsideBand(const Estimate& coarser, const Recipe& recipe) {
    cv::Mat1f bias = asMat(energy_.bias);
    const cv::Mat1f score = reframe(coarser.score, coarser.frame, frame_, bias.size(), 0);
    bias.setTo(recipe.energy.markCost, score > kBeyondBand);
    bias.setTo(-recipe.energy.markCost, score < -kBeyondBand);
    reusableBias_.release();
}

Plane<uint8_t> Segmenter::cutEnergy(const View& view, const Recipe& recipe) {
    cv::Mat1f bias = asMat(energy_.bias);
    imposePrompts(bias, view, recipe.energy.markCost);
    Plane<uint8_t> labels = cut_.solve(energy_);
    if (!hasCollapsed(asMat(labels), view)) return labels;
    // Half a mark's cost: enough to hold the shape against the edges, and still short of certainty.
    promptShape(view).convertTo(bias, CV_32F, recipe.energy.markCost / 255, -recipe.energy.markCost / 2);
    imposePrompts(bias, view, recipe.energy.markCost);
    return cut_.solve(energy_);
}

void Segmenter::finish(const View& view, const Recipe& recipe, const Request& request, Segmentation& result) {
    const Plane<uint8_t> labels = cutEnergy(view, recipe);
    result.frame = view.frame;
    result.mask = asMat(labels) > 0;
    SolverOptions options = request.solver;
    options.temperature = result.temperature;
    const bool named = isMarginal(options.method);
    if (!named && !request.probability) return;
    const Marginals marginals = marginals_.solve(energy_, options, named ? nullptr : &labels);
    result.probability = asMat(marginals.probability[0]).clone();
    result.summary = marginals.summary;
    if (named) result.mask = result.probability > 0.5;
}

Segmentation Segmenter::update(const Prompts& given, const Request& request) {
    const Prompts prompts = normalised(given, pyramid_->size());
    const Recipe& recipe = model_->recipes.at(prompts.kind());
    Segmentation result{.imageSize = pyramid_->size(),
                        .temperature = request.temperature.value_or(recipe.temperature)};
    if (!asksForObject(prompts, request)) {
        result.frame = frame_ = {0, 0, 1, 1};
        result.mask = cv::Mat1b(1, 1, uint8_t{0});
        result.probability = cv::Mat1f(1, 1, 0.0F);
        energy_ = {{1, 1, -static_cast<float>(recipe.energy.markCost)}, {4, {1, 1}}};
        recipe_ = nullptr;
        return result;
    }
    if (request.preview && !request.stroke.empty() && recipe_ == &recipe && !reusableBias_.empty()) {
        reusableBias_.copyTo(asMat(energy_.bias));
        finish(View(*pyramid_, prompts, frame_, reusableBias_.size()), recipe, request, result);
        return result;
    }

    const auto cancelled = [&] {
        if (request.solver.cancel.requested()) result.summary.stop = Stop::Cancelled;
        return result.summary.stop == Stop::Cancelled;
    };
    auto [view, estimate] = firstFineStep(prompts, recipe, request, result);
    if (cancelled()) return result;
    buildEnergy(view, estimate, recipe);
    while (!request.preview && view.size() != view.frame.size()) {
        requireMemory(kBytesPerPixel * view.frame.area(), "Segmenting this image",
                      "Use a smaller image or a box.");
        if (request.enlargesBaseline && recipe.boundary.empty() && view.size() == estimate.score.size())
            pinOutsideBand(estimate, recipe);
        const Estimate coarser = softened(cutEnergy(view, recipe), view);
        if (cancelled()) return result;
        const double growth = view.frame.area() / static_cast<double>(view.image.total());
        const double steps = std::ceil(std::log(growth) / std::log(kLargestEnlargement));
        const double pixels = static_cast<double>(view.image.total()) * std::pow(growth, 1 / steps);
        view = View(*pyramid_, prompts, view.frame,
                    steps <= 1 ? view.frame.size() : scaledToPixels(view.frame.size(), pixels));
        if (recipe.boundary.empty()) {
            buildEnergy(view, estimate, recipe);
            pinOutsideBand(coarser, recipe);
        } else {
            buildEnergy(view, {view.frame, view.image, enlargedScore(recipe.boundary, coarser, view)},
                        recipe);
        }
    }
    if (!cancelled()) finish(view, recipe, request, result);
    return result;
}

Segmentation Segmenter::segment(const Prompts& prompts, const Request& request) {
    Prompts first = prompts;
    Prompts later{.clicks = std::exchange(first.clicks, {})};
    if (prompts.kind() != PromptKind::Marks && later.empty()) later.marks = std::exchange(first.marks, {});
    const auto recipe = model_->recipes.find(prompts.kind());
    Request correcting = request;
    if (!first.empty() && !later.empty() && !recipe->second.boundary.empty()) {
        correcting.baseline =
            update(first, {.solver = {.cancel = request.solver.cancel}, .preview = true}).baseline;
        correcting.stroke = normalised(later, pyramid_->size()).marks;
    }
    return update(prompts, correcting);
}

BinaryEnergy Segmenter::wholeEnergy() const {
    const auto whole = [&](const Plane<float>& plane, double outside) {
        return toPlane(
            cv::Mat1f(reframe(asMat(plane), frame_, pyramid_->bounds(), pyramid_->size(), outside)));
    };
    const double markCost = recipe_ != nullptr ? recipe_->energy.markCost : -energy_.bias[0];
    BinaryEnergy energy{whole(energy_.bias, -markCost), {}};
    for (int d = 0; d < energy_.directions(); ++d) {
        Plane<float> inside(energy_.width(), energy_.height());
        forEachEdge(inside.width(), inside.height(), d,
                    [&](size_t i, size_t) { inside[i] = energy_.weights[d][i]; });
        energy.weights.push_back(whole(inside, 0));
    }
    return energy;
}

}  // namespace tapcut
