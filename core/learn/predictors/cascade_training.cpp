#include "core/learn/predictors/cascade_training.h"

#include <opencv2/imgproc.hpp>

#include "core/base/error.h"
#include "core/base/mat_view.h"
#include "core/base/parallel.h"
#include "core/features/colour/boundary_cues.h"
#include "core/learn/evaluate/metrics.h"
#include "core/learn/predictors/network_fit.h"
#include "core/segment/cascade.h"
#include "core/segment/stage.h"
#include "core/segment/steps.h"

namespace tapcut {
namespace {

constexpr int kPixelsPerExample = 700;

/// A person who draws an outline cares where the edge lies, and a rough label cannot say.
void ignoreOutline(cv::Mat1b& truth) {
    const cv::Mat1b object = truth == kObject;
    const int slack = 1 + cvRound(0.012 * std::sqrt(cv::countNonZero(object)));
    truth.setTo(kUnmarked, dilated(object, slack) & ~eroded(object, slack));
}

PixelSamples stagePixels(const Stage& stage, Cues& cues, const Example& example, cv::RNG& random) {
    const View& view = cues.view();
    // Where the pretrained network has taken a part for the whole, the view would teach only to fill all of
    // it.
    const cv::Mat1b whole = example.truth == kObject;
    if (stage.inquiry && 2 * cv::countNonZero(whole(view.frame)) < cv::countNonZero(whole)) return {};
    cv::Mat1b truth = truthIn(view, example);
    if (example.rough && example.previous.empty() && view.kind == PromptKind::Outline) ignoreOutline(truth);
    const cv::Mat1b isObject = truth == kObject;
    // Most pixels are easy. Draw more of those that the last stage had wrong, or else near the object.
    const cv::Mat1f doubt = cues.estimate().empty()
                                ? blurred(indicator(isObject), 8)
                                : cv::Mat1f(cv::abs(sigmoid(cues["score"]) - indicator(isObject)));
    cv::Mat1f interest = mapPlanes([](float value) { return 0.12F + std::sqrt(value); }, doubt);
    // What a further mark should change lies mostly near it.
    if (!example.previous.empty()) interest += 2 * cv::abs(cues["sam.newest.near"]);
    cv::Mat1f imposed(view.size(), 0.0F);
    imposePrompts(imposed, view, 1);
    interest.setTo(0, (imposed != 0) | (truth == kUnmarked));
    // IoU counts errors against the object's area.
    const float pixelsPerObject =
        static_cast<float>(cv::countNonZero(interest)) / static_cast<float>(cv::countNonZero(isObject) + 500);
    // The pretrained network is mostly right. A few thin objects, or a few gross errors, must not teach
    // distrust of it.
    const float weight = std::pow(stage.inquiry ? std::min(pixelsPerObject, 4.0F) : pixelsPerObject, 0.7F);
    PixelSamples samples = drawPixels(networkInputs(stage.network, cues), isObject, interest,
                                      kPixelsPerExample, kPixelsPerExample * weight, random);
    samples.leniency = stage.inquiry ? 0.7F : 0;
    return samples;
}

PixelSamples boundaryPixels(const Recipe& recipe, const Estimate& estimate, const Example& example,
                            cv::RNG& random) {
    const View view = firstView(*example.image, example.prompts, recipe, estimate);
    if (!needsSharpening(estimate, view)) return {};
    const BoundaryCues cues(estimate, view);
    const cv::Mat1b truth = truthIn(view, example);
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

/// A candidate's merit is the cube of its IoU, so that being right counts for more than being close.
PixelSamples candidateSamples(const Network& judge, const Candidates& candidates, const Example& example) {
    const auto count = static_cast<Eigen::Index>(candidates.all.size());
    PixelSamples samples{Eigen::MatrixXf(judge.inputs.size(), count), Eigen::ArrayXf(count),
                         Eigen::ArrayXf::Ones(count)};
    const Planes traits = traitsOf(candidates, judge.inputs);
    for (int column = 0; const Candidate& candidate : candidates.all) {
        for (int row = 0; const cv::Mat1f& trait : traits) samples.features(row++, column) = trait(column);
        const cv::Mat1b mask = reframe(candidate.logOdds, candidates.evidence.sight.frame,
                                       example.image->bounds(), example.truth.size(), -1) > 0;
        samples.labels[column++] = static_cast<float>(std::pow(iou(mask, example.truth), 3));
    }
    return samples;
}

}  // namespace

void trainNetworks(Recipe& recipe, const std::vector<Example>& examples, uint64_t seed,
                   const Watchers& watchers, size_t first) {
    const Cancel cancel = watchers.cancel;
    const auto count = static_cast<int>(examples.size());
    std::vector<Cascade> cascades;
    cascades.reserve(count);
    for (const Example& example : examples)
        cascades.emplace_back(*example.image, example.prompts, recipe,
                              Request{.solver = {.cancel = cancel}, .previous = example.previous});
    const auto trained = std::span(recipe.stages).subspan(first);
    const auto fits =
        std::ranges::count_if(trained, [](const Stage& stage) { return stage.inquiry.has_value(); }) +
        std::ranges::count_if(trained, [](const Stage& stage) { return !stage.network.inputs.empty(); }) +
        (recipe.boundary.inputs.empty() ? 0 : 1);
    int fitted = 0;
    size_t finished = 0;  // The stages that the cascades have run.
    const auto fit = [&](Network& network, const std::vector<int>& hidden, size_t stage,
                         const auto& samplesOf) {
        if (network.inputs.empty() || cancel.requested()) return;
        std::vector<PixelSamples> samples(count);
        std::atomic<int> done = 0;
        parallelFor(count, [&](int index) {
            for (size_t next = finished; next < stage && !cancel.requested(); ++next)
                cascades[index].run(recipe.stages[next]);
            cv::RNG random = randomStream(seed + fitted, index);
            if (!cancel.requested()) samples[index] = samplesOf(cascades[index], examples[index], random);
            cascades[index].release();  // Keeping every example's features would take megabytes each.
            watchers.progress(text("network ", fitted + 1, " of ", fits),
                              (fitted + 0.8 * ++done / count) / static_cast<double>(fits));
        });
        finished = stage;
        cv::RNG random = randomStream(seed + fitted++, count);
        fitNetwork(network, hidden, samples, random, watchers);
    };
    for (size_t index = first; index < recipe.stages.size(); ++index) {
        Stage& stage = recipe.stages[index];
        if (stage.inquiry) {
            fit(stage.inquiry->judge, {8}, index, [&](Cascade& cascade, const Example& example, cv::RNG&) {
                const Candidates* candidates = cascade.candidates(stage);
                return candidates != nullptr ? candidateSamples(stage.inquiry->judge, *candidates, example)
                                             : PixelSamples();
            });
        }
        fit(stage.network, {32, 16}, index, [&](Cascade& cascade, const Example& example, cv::RNG& random) {
            return stagePixels(stage, cascade.prepare(stage), example, random);
        });
    }
    const bool allRough = std::ranges::all_of(examples, &Example::rough);
    fit(recipe.boundary, {16, 8}, recipe.stages.size(),
        [&](Cascade& cascade, const Example& example, cv::RNG& random) {
            return example.rough && !allRough ? PixelSamples()
                                              : boundaryPixels(recipe, cascade.estimate(), example, random);
        });
    const auto lacksWeights = [](const Stage& stage) {
        return (stage.network.empty() && !stage.network.inputs.empty()) ||
               (stage.inquiry && stage.inquiry->judge.empty());
    };
    recipe.stages.erase(std::ranges::find_if(recipe.stages, lacksWeights), recipe.stages.end());
    if (recipe.boundary.empty()) recipe.boundary = {};
}

}  // namespace tapcut
