#include "ui/document/solve_job.h"

#include "core/base/mat_view.h"
#include "core/base/stopwatch.h"
#include "core/segment/scene.h"

namespace tapcut {
namespace {

SolvedItem answerFor(const Item& item, const cv::Mat1b& mask, cv::Rect frame) {
    return {item.id,      item.revision,
            item.gesture, RunMask(mask).stretched(mask.size(), frame),
            nullptr,      mask.size() == frame.size()};
}

cv::Mat1f doubtOf(const cv::Mat1f& likeliest) {
    return mapPlanes([](float p) { return std::min(2 * (1 - p), 1.0F); }, likeliest);
}

/// Tells the segmenter what the newest strokes are correcting.
void addHistory(const Item& item, cv::Size size, Request& request) {
    const AnnotatedObject& object = item.object;
    request.baseline = item.baseline;
    request.stroke = marksOf(object.strokes, size, item.strokesInBaseline);
    if (request.baseline || !item.keepsMask || object.mask.empty() || request.stroke.empty()) return;
    request.baseline = baselineOfMask(object.mask.pixels({{}, size}), {{}, size});
}

}  // namespace

SolveOutcome JobRunner::solveObject(const SolveJob& job, Request& request) {
    const Item& item = *job.items.front();
    const Prompts prompts = promptsOf(item.object, pyramid_->size());
    request.temperature = job.settings.temperatureFactor * model_->recipes.at(prompts.kind()).temperature;
    const Segmentation result = segmenter_->update(prompts, request);
    SolveOutcome outcome{.summary = result.summary, .temperature = result.temperature};
    if (result.summary.stop == Stop::Cancelled) return outcome;
    SolvedItem& answer = outcome.answers.emplace_back(answerFor(item, result.mask, result.frame));
    const int64_t found = answer.mask.area();
    for (const auto& other : job.protectedItems) answer.mask = answer.mask.without(other->object.mask);
    outcome.mostlyCovered = 4 * answer.mask.area() < found;
    request.baseline = answer.baseline = result.baseline;
    request.stroke.release();
    if (request.probability)
        outcome.maps = {result.frame,
                        {{item.id, result.probability}},
                        doubtOf(cv::max(result.probability, 1 - result.probability))};
    return outcome;
}

SolveOutcome JobRunner::solveWholeScene(const SolveJob& job, const Request& request) const {
    const cv::Size size = pyramid_->size();
    cv::Mat1b marks(size, kUnmarked);
    cv::Mat1b rough;
    std::vector<uint8_t> labels;
    for (const auto& item : job.items) {
        const AnnotatedObject& object = item->object;
        const uint8_t label =
            labels.emplace_back(object.classId == kBackgroundClass ? kBackground : labels.size() + 1);
        if (const cv::Mat1b own = marksOf(object.strokes, size); !own.empty())
            marks.setTo(label, own == kObject);
        if (!object.rough.empty() && rough.empty()) rough = cv::Mat1b(size, kBackground);
        object.rough.paint(rough, label);
    }
    Scene scene = buildScene(*pyramid_, model_, marks, rough);
    Request allowed = request;
    allowed.temperature = job.settings.temperatureFactor * scene.temperature;
    if (request.solver.method == Method::Tap3 && scene.classes.size() != 2)
        allowed.solver.method = Method::Tap2;
    const Labelling result = solveScene(std::move(scene), pyramid_, model_, marks, allowed);
    SolveOutcome outcome{.summary = result.summary, .temperature = result.temperature};
    RunMask fixed;
    for (const auto& item : job.items) fixed = fixed.united(withFixes({}, item->object.strokes, size));
    ProbabilityMaps maps{pyramid_->bounds()};
    for (size_t index = 0; index < labels.size(); ++index) {
        SolvedItem& answer = outcome.answers.emplace_back(
            answerFor(*job.items[index], result.labels == labels[index], pyramid_->bounds()));
        answer.mask = answer.mask.without(fixed);
        if (result.probability.contains(labels[index]))
            maps.planes[answer.id] = result.probability.at(labels[index]);
    }
    if (result.probability.empty()) return outcome;
    cv::Mat1f likeliest = result.probability.begin()->second.clone();
    for (const auto& [label, plane] : result.probability) likeliest = cv::max(likeliest, plane);
    maps.doubt = doubtOf(likeliest);
    outcome.maps = maps;
    return outcome;
}

void JobRunner::run(const SolveJob& job, Cancel cancel, const std::function<void(SolveOutcome)>& deliver) {
    const SolveSettings& settings = job.settings;
    if (model_ != settings.model) segmenter_.emplace(pyramid_, model_ = settings.model);
    Request request{.solver = {.method = settings.method,
                               .iterations = kLiveOptions.iterations,
                               .tolerance = kLiveOptions.tolerance,
                               .devices = settings.devices,
                               .cancel = cancel},
                    .probability = true,
                    .preview = true};
    const Item& first = *job.items.front();
    const bool wantsMask =
        std::ranges::any_of(job.items, [](const auto& item) { return item->object.stale; });
    for (bool finished = false; !finished;) {
        const Stopwatch watch;
        if (request.preview && !first.object.inScene) addHistory(first, pyramid_->size(), request);
        // Once the stroke has ended, a model without networks learns its colours from it too.
        if (!job.dragging && !request.baseline) request.stroke.release();
        SolveOutcome outcome =
            first.object.inScene ? solveWholeScene(job, request) : solveObject(job, request);
        if (cancel.requested()) return;
        finished = job.dragging || !wantsMask || outcome.answers.front().final;
        for (SolvedItem& answer : outcome.answers) answer.final = answer.final && !job.dragging;
        if (!wantsMask) outcome.answers.clear();
        outcome.milliseconds = watch.milliseconds();
        deliver(std::move(outcome));
        request.preview = request.probability = false;
    }
}

}  // namespace tapcut
