#include "core/learn/evaluate/evaluation.h"

#include "core/base/mat_view.h"
#include "core/base/stopwatch.h"
#include "core/edit/labelling.h"
#include "core/learn/evaluate/metrics.h"

namespace tapcut {
namespace {

const JobRunner::Extras kWithMap{.map = Request::Map::Exact};

Evaluation score(const cv::Mat1b& mask, const cv::Mat1f& probability, const cv::Mat1b& truth,
                 double milliseconds) {
    return {{iou(mask, truth), boundaryAccuracy(mask, truth), pixelAccuracy(mask / 255, truth),
             brierScore(probability, truth), brierScore(indicator(mask), truth), milliseconds},
            mask,
            truth};
}

Evaluation scoreObjects(const cv::Mat3b& image, const std::vector<Prompts>& given, const cv::Mat1b& truth,
                        const SolveSettings& settings) {
    std::vector<ObjectPrompts> objects;
    objects.reserve(given.size());
    for (const Prompts& prompts : given) objects.push_back({anyClassAsObject(prompts)});
    const Stopwatch watch;
    const Labelling result = labelImage(image, settings, objects, kWithMap);
    const double milliseconds = watch.milliseconds();
    return score(result.labels != 0, result.probability.over(kObject, bounds(image)), truth, milliseconds);
}

Evaluation scoreClasses(const LabelledImage& image, const SolveSettings& settings) {
    const Stopwatch watch;
    const Labelling result =
        labelImage(image.image, settings, {{image.given.empty() ? Prompts() : image.given[0]}}, kWithMap);
    const double milliseconds = watch.milliseconds();
    const auto classes = static_cast<int>(settings.model->automatic->classes.size());
    std::vector<Scores> perClass;
    std::vector<Plane<float>> probability;
    for (int label = 0; label < classes; ++label) {
        probability.push_back(toPlane(result.probability.over(label, bounds(image.image))));
        const cv::Mat1b truth = oneAgainstTheRest(image.classes, label);
        const bool counts = classes == 2 ? label == kObject : !boundsOf(truth, kObject).empty();
        if (counts)
            perClass.push_back(
                {iou(result.labels == label, truth), boundaryAccuracy(result.labels == label, truth)});
    }
    Scores scores = meanOf(perClass);
    scores.accuracy = pixelAccuracy(result.labels, image.classes);
    scores.brier = brierScore(probability, image.classes);
    scores.hardBrier = 1 - scores.accuracy;
    scores.milliseconds = milliseconds;
    if (classes == 2) return {scores, result.labels, image.classes};
    return {scores, result.labels == image.classes, cv::max(image.classes == kUnmarked, kObject)};
}

/// The time is that of one click.
Evaluation scoreClicks(const cv::Mat3b& image, const cv::Mat1b& truth, const SolveSettings& settings) {
    JobRunner runner(std::make_shared<Image>(image));
    Editor editor({truth.size()}, settings);
    cv::Mat1b mask(truth.size(), 0);
    int clicks = 0;
    int clicksTo85 = kMostClicks;
    double milliseconds = 0;
    for (double reached = 0; reached < 0.9 && clicks < kMostClicks;) {
        const std::optional<Stroke> click = correctingClick(mask, truth);
        if (!click) break;
        const Stopwatch watch;
        editor.prompt(*click);
        editor.finish(runner);
        milliseconds = watch.milliseconds();
        mask = editor.current()->mask.pixels(bounds(truth));
        reached = iou(mask, truth);
        ++clicks;
        if (reached >= 0.85) clicksTo85 = std::min(clicksTo85, clicks);
    }
    ProbabilityMap map;
    if (const std::optional<Job> job = editor.explainJob())
        map = runner.run(*job, kWithMap).maps[job->target];
    Evaluation evaluation = score(mask, map.over(bounds(truth)), truth, milliseconds);
    evaluation.scores.clicksTo85 = clicksTo85;
    evaluation.scores.clicksTo90 = clicks;
    return evaluation;
}

}  // namespace

std::optional<Evaluation> evaluateImage(const LabelledImage& image,
                                        const std::optional<Simulation>& simulation,
                                        const SolveSettings& settings, uint64_t seed) {
    const Model& model = *settings.model;
    if (!simulation && model.automatic &&
        (image.given.empty() || usesAutomaticRecipe(model, {image.given.size(), {image.given[0]}})))
        return scoreClasses(image, settings);
    // Prompts are scored on the recipes for prompts, even where an automatic one would take their marks.
    SolveSettings prompted = settings;
    if (model.automatic)
        prompted.model = std::make_shared<Model>(Model{.recipes = model.recipes, .standIn = model.standIn});
    if (!simulation) return scoreObjects(image.image, image.given, anyClassAsObject(image.classes), prompted);
    std::optional<Evaluation> first;
    std::vector<Scores> all;
    for (const cv::Mat1b& truth : truthsOf(image)) {
        cv::RNG random = randomStream(seed, all.size());
        const Evaluation evaluation =
            simulation->gesture == Gesture::Clicks
                ? scoreClicks(image.image, truth, prompted)
                : scoreObjects(image.image, {simulate(truth, *simulation, random)}, truth, prompted);
        all.push_back(evaluation.scores);
        if (!first) first = evaluation;
    }
    if (first) first->scores = meanOf(all);
    return first;
}

Scores meanOf(const std::vector<Scores>& all) {
    Scores mean;
    for (const auto field :
         {&Scores::iou, &Scores::boundary, &Scores::accuracy, &Scores::brier, &Scores::hardBrier,
          &Scores::milliseconds, &Scores::clicksTo85, &Scores::clicksTo90}) {
        for (const Scores& scores : all) mean.*field += scores.*field;
        mean.*field /= static_cast<double>(std::max<size_t>(all.size(), 1));
    }
    return mean;
}

}  // namespace tapcut
