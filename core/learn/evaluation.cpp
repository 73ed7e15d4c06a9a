#include "core/learn/evaluation.h"

#include "core/base/mat_view.h"
#include "core/base/stopwatch.h"
#include "core/learn/metrics.h"
#include "core/segment/labelling.h"

namespace tapcut {
namespace {

Evaluation score(Segmenter& segmenter, const std::vector<Prompts>& objects, const cv::Mat1b& truth,
                 Request request) {
    request.probability = true;
    cv::Mat1b mask(truth.size(), 0);
    cv::Mat1f probability(truth.size(), 0.0F);
    const Stopwatch watch;
    for (const Prompts& prompts : objects) {
        const Segmentation result = segmenter.segment(prompts, request);
        mask |= result.wholeMask();
        probability = cv::max(probability, result.wholeProbability());
    }
    const double milliseconds = watch.milliseconds();
    return {{iou(mask, truth), boundaryAccuracy(mask, truth), pixelAccuracy(mask / 255, truth),
             brierScore(probability, truth), brierScore(indicator(mask), truth), milliseconds},
            mask,
            truth};
}

Evaluation scoreClasses(const LabelledImage& image, const std::shared_ptr<const Model>& model,
                        Request request) {
    request.probability = true;
    const Stopwatch watch;
    const Labelling result =
        labelImage(image.image, model, {{image.given.empty() ? Prompts() : image.given[0]}}, request, false);
    const double milliseconds = watch.milliseconds();
    const auto classes = static_cast<int>(model->automatic->classes.size());
    std::vector<Scores> perClass;
    std::vector<Plane<float>> probability;
    for (int label = 0; label < classes; ++label) {
        probability.push_back(toPlane(result.probability.at(label)));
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

Evaluation scoreClicks(Segmenter& segmenter, const cv::Mat1b& truth, const Request& request) {
    Prompts prompts;
    cv::Mat1b mask(truth.size(), 0);
    int clicks = 0;
    int clicksTo85 = kMostClicks;
    for (double reached = 0;
         reached < 0.9 && clicks < kMostClicks && addCorrectingClick(prompts, mask, truth);) {
        mask = segmenter.segment(prompts, request).wholeMask();
        reached = iou(mask, truth);
        ++clicks;
        if (reached >= 0.85) clicksTo85 = std::min(clicksTo85, clicks);
    }
    Evaluation evaluation = score(segmenter, {prompts}, truth, request);
    evaluation.scores.clicksTo85 = clicksTo85;
    evaluation.scores.clicksTo90 = clicks;
    return evaluation;
}

}  // namespace

std::optional<Evaluation> evaluateImage(const LabelledImage& image,
                                        const std::optional<Simulation>& simulation,
                                        const std::shared_ptr<const Model>& model, const Request& request,
                                        uint64_t seed) {
    if (!simulation && model->automatic &&
        (image.given.empty() || usesAutomaticRecipe(*model, {image.given.size(), {image.given[0]}}))) {
        return scoreClasses(image, model, request);
    }
    Segmenter segmenter(std::make_shared<Pyramid>(image.image), model);
    std::vector<Prompts> given = image.given;
    for (Prompts& prompts : given) prompts.marks = anyClassAsObject(prompts.marks);
    if (!simulation) return score(segmenter, given, anyClassAsObject(image.classes), request);
    std::optional<Evaluation> first;
    std::vector<Scores> all;
    for (const cv::Mat1b& truth : image.truths()) {
        cv::RNG random = randomStream(seed, all.size());
        const Evaluation evaluation =
            simulation->gesture == Gesture::Clicks
                ? scoreClicks(segmenter, truth, request)
                : score(segmenter, {simulate(truth, *simulation, random)}, truth, request);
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
