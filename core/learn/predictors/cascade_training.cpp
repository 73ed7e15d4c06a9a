#include "core/learn/predictors/cascade_training.h"

#include <opencv2/imgproc.hpp>

#include "core/base/error.h"
#include "core/base/mat_view.h"
#include "core/base/parallel.h"
#include "core/features/colour/boundary_cues.h"
#include "core/learn/predictors/network_fit.h"
#include "core/segment/cascade.h"
#include "core/segment/stage.h"
#include "core/segment/steps.h"

namespace tapcut {
namespace {

constexpr int kPixelsPerExample = 700;

PixelSamples stagePixels(const Stage& stage, Cues& cues, const Example& example, cv::RNG& random) {
    const View& view = cues.view();
    const cv::Mat1b truth = truthIn(view, example.truth);
    const cv::Mat1b isObject = truth == kObject;
    // Most pixels are easy. Draw more of those that the last stage had wrong, or else near the object.
    const cv::Mat1f doubt = cues.estimate().empty()
                                ? blurred(indicator(isObject), 8)
                                : cv::Mat1f(cv::abs(sigmoid(cues["score"]) - indicator(isObject)));
    cv::Mat1f interest = mapPlanes([](float value) { return 0.12F + std::sqrt(value); }, doubt);
    cv::Mat1f imposed(view.size(), 0.0F);
    imposePrompts(imposed, view, 1);
    interest.setTo(0, (imposed != 0) | (truth == kUnmarked));
    // IoU counts errors against the object's area.
    const float pixelsPerObject =
        static_cast<float>(cv::countNonZero(interest)) / static_cast<float>(cv::countNonZero(isObject) + 500);
    return drawPixels(networkInputs(stage.network, cues), isObject, interest, kPixelsPerExample,
                      kPixelsPerExample * std::pow(pixelsPerObject, 0.7F), random);
}

PixelSamples boundaryPixels(const Recipe& recipe, const Estimate& estimate, const Example& example,
                            cv::RNG& random) {
    const View view = firstView(*example.image, example.prompts, recipe, estimate);
    const BoundaryCues cues(estimate, view);
    const cv::Mat1b truth = truthIn(view, example.truth);
    const std::vector<cv::Point> doubtful = cues.doubtfulPixels({0, truth.rows});
    std::vector<cv::Point> pixels;
    std::vector<uint8_t> labels;
    for (int draw = 0; !doubtful.empty() && draw < kPixelsPerExample; ++draw) {
        const cv::Point pixel = doubtful[random.uniform(0, static_cast<int>(doubtful.size()))];
        if (truth(pixel) == kUnmarked || view.marks(pixel) != kUnmarked || !view.box.contains(pixel))
            continue;
        pixels.push_back(pixel);
        labels.push_back(truth(pixel));
    }
    if (pixels.empty()) return {};
    const auto count = static_cast<int>(pixels.size());
    return drawPixels(cues.at(pixels), cv::Mat1b(labels), cv::Mat1f(1, count, 1.0F), count,
                      static_cast<float>(count), random);
}

}  // namespace

void addCorrections(std::vector<Example>& examples, const Recipe& partner, uint64_t seed, Cancel cancel) {
    parallelFor(static_cast<int>(examples.size()), [&](int index) {
        Example& example = examples[index];
        cv::RNG random = randomStream(seed, index);
        const double eagerness = random.uniform(0.0, 1.0);
        const int clicks = example.gesture == Gesture::Clicks ? cvFloor(13 * eagerness * eagerness)
                                                              : cvCeil(16 * (eagerness - 0.75));
        for (int click = 0; click < clicks && !cancel.requested(); ++click) {
            const Estimate estimate = predict(*example.image, example.prompts, partner);
            if (estimate.empty()) break;
            const cv::Mat1b mask = reframe(estimate.score, estimate.frame, example.image->bounds(),
                                           example.truth.size(), -1) > 0;
            if (const std::optional<Stroke> next = correctingClick(mask, example.truth, random.uniform(2, 7)))
                example.prompts.add(*next);
        }
    });
}

void trainNetworks(Recipe& recipe, const std::vector<Example>& examples, uint64_t seed,
                   const Watchers& watchers) {
    const Cancel cancel = watchers.cancel;
    const auto count = static_cast<int>(examples.size());
    std::vector<Cascade> cascades;
    cascades.reserve(count);
    for (const Example& example : examples)
        cascades.emplace_back(*example.image, example.prompts, recipe.workingPixels);
    const size_t steps = recipe.stages.size() + (recipe.boundary.inputs.empty() ? 0 : 1);
    for (size_t step = 0; step < steps && !cancel.requested(); ++step) {
        const bool atBoundary = step == recipe.stages.size();
        std::vector<PixelSamples> samples(count);
        std::atomic<int> done = 0;
        parallelFor(count, [&](int index) {
            if (cancel.requested()) return;
            Cascade& cascade = cascades[index];
            cv::RNG random = randomStream(seed + step, index);

            if (step > 0) cascade.run(recipe.stages[step - 1]);
            samples[index] = atBoundary
                                 ? boundaryPixels(recipe, cascade.estimate(), examples[index], random)
                                 : stagePixels(recipe.stages[step], cascade.prepare(recipe.stages[step]),
                                               examples[index], random);
            cascade.release();  // Keeping every example's features would take megabytes each.
            watchers.progress(
                text("network ", step + 1, " of ", steps),
                (static_cast<double>(step) + 0.8 * ++done / count) / static_cast<double>(steps));
        });
        cv::RNG random = randomStream(seed + step, count);
        fitNetwork(atBoundary ? recipe.boundary : recipe.stages[step].network,
                   atBoundary ? std::vector{16, 8} : std::vector{32, 16}, samples, random, watchers);
    }
    std::erase_if(recipe.stages, [](const Stage& stage) { return stage.network.empty(); });
    if (recipe.boundary.empty()) recipe.boundary = {};
}

}  // namespace tapcut
