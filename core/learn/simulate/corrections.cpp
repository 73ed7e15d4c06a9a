#include "core/learn/simulate/corrections.h"

#include "core/base/mat_view.h"
#include "core/base/parallel.h"
#include "core/learn/evaluate/metrics.h"
#include "core/segment/steps.h"

namespace tapcut {
namespace {

cv::Mat1b maskOf(const Estimate& estimate, const Example& example) {
    return reframe(estimate.score, estimate.frame, example.image->bounds(), example.truth.size(), -1) > 0;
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
            if (const std::optional<Stroke> next =
                    correctingClick(maskOf(estimate, example), example.truth, random.uniform(2, 7)))
                example.prompts.add(*next);
        }
    });
}

void addStrayClicks(std::vector<Example>& examples, uint64_t seed) {
    parallelFor(static_cast<int>(examples.size()), [&](int index) {
        Example& example = examples[index];
        cv::RNG random = randomStream(seed, index);
        const cv::Rect object = boundsOf(example.truth, kObject);
        const cv::Rect around =
            grown(object, std::max(object.width, object.height) / 4) & example.image->bounds();
        for (int clicks = random.uniform(-24, 7); clicks > 0; --clicks) {
            const cv::Point pixel{random.uniform(around.x, around.br().x),
                                  random.uniform(around.y, around.br().y)};
            if (example.truth(pixel) != kUnmarked)
                example.prompts.add(clickAt(pixel, example.truth(pixel), 0));
        }
    });
}

void addFurtherMarks(std::vector<Example>& examples, const Model& partner, uint64_t seed,
                     const Watchers& watchers) {
    constexpr double kGoodEnough = 0.96;
    std::atomic<int> done = 0;
    parallelFor(static_cast<int>(examples.size()), [&](int index) {
        Example& example = examples[index];
        cv::RNG random = randomStream(seed, index);
        const bool byStrokes = random.uniform(0, 6) == 0;
        for (int rounds = 1 + cvFloor(12 * std::pow(random.uniform(0.0, 1.0), 2)); rounds > 0; --rounds) {
            // Close-ups of the masks on the way would take most of the training's time.
            const Request request{.solver = {.cancel = watchers.cancel},
                                  .closeUps = Request::CloseUps::Never,
                                  .previous = example.previous};
            const Estimate estimate =
                predict(*example.image, example.prompts,
                        partner.recipeFor(example.prompts, !example.previous.empty()), request);
            if (watchers.cancel.requested()) break;
            const cv::Mat1b mask = maskOf(estimate, example);
            const std::optional<Stroke> click = correctingClick(mask, example.truth, random.uniform(2, 7));
            if (!click || (!example.previous.empty() && iou(mask, example.truth) > kGoodEnough)) break;
            example.prompts.add(byStrokes ? strokeThrough(*click, mask, example.truth, random) : *click);
            example.previous = RunMask(mask);
        }
        watchers.progress("examples", static_cast<double>(++done) / static_cast<double>(examples.size()));
    });
    std::erase_if(examples, [](const Example& example) { return example.previous.empty(); });
}

}  // namespace tapcut
