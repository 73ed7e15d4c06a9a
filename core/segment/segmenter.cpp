#include "core/segment/segmenter.h"

#include <utility>

#include "core/base/mat_view.h"
#include "core/segment/stage.h"

namespace tapcut {
namespace {

bool asksForObject(const Prompts& prompts, cv::Size image) {
    return !prompts.ink(image).marks.object.empty() || !prompts.box(image).value_or(cv::Rect()).empty() ||
           !prompts.outlineBounds(image).empty();
}

/// What there is to say without a solver: the mask is empty, or as it was.
Segmentation unprompted(const Recipe& recipe, const Request& request, const Correction* correction,
                        cv::Size image) {
    Segmentation result{.temperature = request.options(recipe.temperature, false).temperature};
    if (correction != nullptr) result.mask = corrected(*correction, {{}, correction->before}, {});
    const Plane<float> zeros = request.energy ? Plane<float>(image.width, image.height) : Plane<float>();
    if (request.energy)
        asMat(result.energy.emplace(BinaryEnergy{zeros, {4, zeros}}).bias) =
            static_cast<float>(-recipe.energy.markCost);
    return result;
}

}  // namespace

Segmenter::Segmenter(std::shared_ptr<const Image> image, std::shared_ptr<const Model> model)
    : image_(std::move(image)), model_(std::move(model)) {}

Segmentation Segmenter::segment(const Prompts& prompts, const Request& request, const Correction* correction,
                                const Preview& preview) {
    const Call call{prompts, model_->recipeFor(prompts, !request.previous.empty()), request, correction};
    if (!asksForObject(prompts, image_->size()))
        return unprompted(call.recipe, request, correction, image_->size());
    // A new close-up takes a while, so the overview's answer is shown meanwhile.
    const bool hasty = request.closeUps == Request::CloseUps::Always && (request.draft || preview);
    if (!request.draft || !redraft(call)) begin(call, hasty ? Request::CloseUps::IfAtHand : request.closeUps);
    if (prediction_.makeshift && !request.draft && !request.solver.cancel.requested()) {
        Request draft = request;
        draft.draft = true;
        preview(complete({prompts, call.recipe, draft, correction}, {}));
        begin(call, request.closeUps);
    }
    return request.solver.cancel.requested() ? Segmentation() : complete(call, preview);
}

Segmentation Segmenter::enlarge(const cv::Mat1b& coarse, const Marks& marks, const Request& request,
                                const Correction* correction) {
    const Prompts prompts{marks};
    // The pretrained network has no part in this, and may not be loaded.
    const Recipe& own = model_->recipes.at(PromptKind::Marks);
    const Call call{prompts, own.asksSam() ? model_->standIn->recipes.at(PromptKind::Marks) : own, request,
                    correction};
    const View view(*image_, prompts, image_->bounds(), coarse.size());
    prediction_ = {{view.frame, view.image, indicator(coarse) * (2 * kCertain) - kCertain}};
    first_ = levelFrom(call.recipe, prediction_, view);
    recipe_ = nullptr;
    cut_.forget();
    return complete(call, {});
}

void Segmenter::begin(const Call& call, Request::CloseUps closeUps) {
    const Recipe* before = std::exchange(recipe_, nullptr);
    // As at the end of a gesture, or with another method.
    const bool samePrompts = before == &call.recipe && call.prompts == prompts_ && !prediction_.makeshift &&
                             call.request.previous == asked_.previous &&
                             call.request.closeUps == asked_.closeUps;
    Request request = asked_ = call.request;
    request.closeUps = closeUps;
    if (!samePrompts) prediction_ = predict(*image_, call.prompts, call.recipe, request);
    if (call.request.solver.cancel.requested()) return;
    const cv::Rect corrected = call.correction != nullptr ? call.correction->bounds() : cv::Rect();
    const cv::Rect fineFrame = (prediction_.frame | corrected) & image_->bounds();
    const View view = prediction_.fine
                          ? View(*image_, call.prompts, fineFrame, fineFrame.size())
                          : firstView(*image_, call.prompts, call.recipe, prediction_, corrected);
    const bool sameEdges = before == &call.recipe && first_->view.frame == view.frame &&
                           first_->view.size() == view.size() && !first_->guessed;
    if (!sameEdges) marginals_.forget();
    if (samePrompts && sameEdges) {
        first_->view = view;
        first_->energy.bias = firstBias_;
        recipe_ = before;
        return;
    }

    first_ = levelOf(call.recipe,
                     prediction_.fine ? Cues(view, prediction_) : refine(call.recipe, prediction_, view),
                     sameEdges ? std::move(first_->energy.weights) : std::vector<Plane<float>>());
    keepFineParts(*first_, call.prompts, call.recipe);
    cut_.forget();  // Every bias has changed, and the boundary may have moved out of the old graph.
    recipe_ = &call.recipe;
    prompts_ = call.prompts;
    // Networks read the marks themselves. Colour models hardly move with one more stroke, once they know both
    // sides.
    const bool bothKnown = view.kind != PromptKind::Marks || !boundsOf(view.marks, kBackground).empty();
    biasServesDrafts_ = call.recipe.boundary.empty() && bothKnown;
    firstBias_ = first_->energy.bias;
}

bool Segmenter::redraft(const Call& call) {
    const Stroke* stroke = std::get_if<Stroke>(&call.prompts.back());
    if (recipe_ != &call.recipe || !biasServesDrafts_ || first_->guessed || stroke == nullptr ||
        stroke->kind != Stroke::Kind::Mark || !call.prompts.startsWith(prompts_) ||
        call.prompts.box(image_->size()) != prompts_.box(image_->size()))
        return false;
    const cv::Rect frame = first_->view.frame;
    if (call.correction != nullptr && (call.correction->bounds() | frame) != frame) return false;
    first_->view = View(*image_, call.prompts, frame, first_->view.size());
    first_->energy.bias = firstBias_;
    imposePrompts(asMat(first_->energy.bias), first_->view, call.recipe.energy.markCost);
    return true;
}

Segmentation Segmenter::complete(const Call& call, const Preview& preview) {
    const Request& request = call.request;
    const View& view = first_->view;
    const bool named = isMarginal(request.solver.method);
    const bool last = first_->isFullSize() || request.draft;
    Segmentation result{.temperature = request.options(call.recipe.temperature, false).temperature,
                        .makeshift = prediction_.makeshift};

    cv::Mat1b labels = cut(*first_, call.recipe, cut_);
    if (named && last) labels = likelierLabels(call, *first_, result);
    const Reach reach = call.correction != nullptr ? confine(labels, view, *call.correction) : Reach();
    const auto maskOf = [&](const cv::Mat1b& plane, cv::Rect frame) {
        const RunMask proposed = maskOver(plane, frame);
        return call.correction != nullptr ? corrected(*call.correction, reach, proposed) : proposed;
    };
    result.mask = maskOf(labels, view.frame);
    if (last || request.map == Request::Map::Live) explain(call, *first_, result);
    if (last || request.solver.cancel.requested()) return result;
    if (preview) preview(result);

    const bool explains = request.map == Request::Map::Exact || request.energy;
    if (const cv::Rect frame = call.correction != nullptr ? reach.bounds() : view.frame; !frame.empty()) {
        Level full = atFullSize(call, labels, frame);
        if (request.solver.cancel.requested()) return result;
        result.mask = maskOf(
            named ? likelierLabels(call, full, result) : cv::Mat1b(asMat(GridCut().solve(full.energy)) != 0),
            frame);
        if (explains && call.correction == nullptr) explain(call, full, result);
    }
    if (explains && call.correction != nullptr) {
        Level full = atFullSize(call, sampled(result.mask, view.frame, view.size()), view.frame);
        if (!request.solver.cancel.requested()) explain(call, full, result);
    }
    return result;
}

Level Segmenter::atFullSize(const Call& call, const cv::Mat1b& labels, cv::Rect frame) const {
    if (first_->guessed) return guessedLevel(call.recipe, View(*image_, call.prompts, frame, frame.size()));
    Level level = refineToFullSize(*image_, call.prompts, call.recipe, prediction_, first_->view, labels,
                                   frame, call.request.solver.cancel);
    keepFineParts(level, call.prompts, call.recipe);
    return level;
}

cv::Mat1b Segmenter::likelierLabels(const Call& call, const Level& level, Segmentation& result) {
    if (!call.request.draft) marginals_.forget();
    const Marginals marginals =
        marginals_.solve(level.energy, call.request.options(call.recipe.temperature, call.request.draft));
    const cv::Mat1f probability = asMat(marginals.probability[0]);
    result.summary = marginals.summary;
    if (call.correction == nullptr) result.map = {level.view.frame, probability.clone()};
    return probability > 0.5;
}

void Segmenter::explain(const Call& call, Level& level, Segmentation& result) {
    const Request& request = call.request;
    const bool mapped = request.map == Request::Map::None || !result.map.empty();
    if (mapped && !request.energy) return;
    const cv::Mat1b labels = sampled(result.mask, level.view.frame, level.view.size()) / 255;
    if (call.correction != nullptr) hold(level.energy, labels, result.temperature);
    if (request.energy) result.energy = wholeEnergy(level, call.recipe, image_->size());
    if (mapped) return;
    const bool live = request.map == Request::Map::Live;
    if (!live) marginals_.forget();
    const Plane<uint8_t> guess = toPlane(labels);
    const Marginals marginals = marginals_.solve(level.energy, request.options(call.recipe.temperature, live),
                                                 isMarginal(request.solver.method) ? nullptr : &guess);
    result.map = {level.view.frame, asMat(marginals.probability[0]).clone()};
    result.summary = marginals.summary;
}

}  // namespace tapcut
