#include "core/learn/objectives/energy_training.h"

#include "core/base/mat_view.h"
#include "core/base/parallel.h"
#include "core/learn/evaluate/metrics.h"
#include "core/learn/objectives/pseudolikelihood.h"
#include "core/learn/predictors/blueprints.h"
#include "core/segment/cascade.h"
#include "core/segment/segmenter.h"

namespace tapcut {
namespace {

constexpr size_t kTemperatureExamples = 40;

Eigen::VectorXd weightsOf(const Stage& stage) {
    std::vector<double> weights;
    for (const std::vector<Term>* terms : {&stage.unary, &stage.pairwise}) {
        for (const Term& term : *terms) weights.push_back(term.weight);
    }
    return Eigen::Map<Eigen::VectorXd>(weights.data(), static_cast<Eigen::Index>(weights.size()));
}

void setWeights(Stage& stage, const Eigen::VectorXd& weights) {
    int index = 0;
    for (std::vector<Term>* terms : {&stage.unary, &stage.pairwise}) {
        for (Term& term : *terms) term.weight = weights[index++];
    }
}

}  // namespace

FeaturePlanes finalFeatures(const Recipe& recipe, const Example& example) {
    const Estimate prediction =
        predict(*example.image, example.prompts, recipe, {.previous = example.previous});
    const View view = firstView(*example.image, example.prompts, recipe, prediction);
    Cues cues = refine(recipe, prediction, view);
    const cv::Mat1b truth = truthIn(view, example);
    // Far from the object there is nothing to learn.
    const cv::Rect part =
        recipe.boundary.empty()
            ? toPixels(promptFrame(example.prompts, example.image->size()), view.frame, view.size())
            : boundsOf(cues.estimate().score > -2, 255);
    return featurePlanes(recipe.energy, cues, truth,
                         grown(part | boundsOf(truth, kObject), 6) & bounds(truth));
}

EnergyReport trainEnergy(Recipe& recipe, const std::vector<Example>& examples, const EnergyTraining& training,
                         const Watchers& watchers) {
    std::vector<FeaturePlanes> planes(examples.size());
    parallelFor(static_cast<int>(examples.size()), [&](int index) {
        if (!watchers.cancel.requested()) planes[index] = finalFeatures(recipe, examples[index]);
    });
    if (watchers.cancel.requested()) return {};
    Eigen::VectorXd weights =
        isBaseline(training.objective)
            ? fitPseudolikelihood(planes, training.objective == Objective::Pseudolikelihood)
            : weightsOf(recipe.energy);
    std::vector<std::unique_ptr<Instance>> instances;
    std::vector<int> images;
    for (size_t index = 0; index < examples.size(); ++index) {
        instances.push_back(std::make_unique<BinaryInstance>(std::move(planes[index])));
        images.push_back(examples[index].source);
    }
    const EnergyReport report =
        fitWeights(std::move(instances), images, static_cast<int>(recipe.energy.unary.size()), weights,
                   training, watchers);
    setWeights(recipe.energy, weights);
    recipe.temperature = static_cast<float>(std::max(3 * weights.cwiseAbs().mean(), 1e-6));
    recipe.energy.markCost = markCostFor(recipe.energy, recipe.temperature);
    return report;
}

void fitTemperature(Recipe& recipe, const std::vector<Example>& examples, Cancel cancel) {
    struct Solved {
        BinaryEnergy energy;
        Plane<uint8_t> labels;
        cv::Mat1b truth;
    };
    if (cancel.requested()) return;
    recipe.energy.markCost *= 1e3;  // Certain at any temperature that the search can reach.
    const auto model = std::make_shared<Model>();
    for (const Example& example : examples) model->recipes.try_emplace(example.prompts.kind(), recipe);
    std::vector<Solved> solved(std::min(examples.size(), kTemperatureExamples));
    parallelFor(static_cast<int>(solved.size()), [&](int index) {
        const Example& example = examples[index * examples.size() / solved.size()];
        Segmentation found = Segmenter(example.image, model)
                                 .segment(example.prompts, {.energy = true, .previous = example.previous});
        solved[index] = {std::move(*found.energy),
                         toPlane(cv::Mat1b(found.mask.pixels(example.image->bounds()) / 255)), example.truth};
    });
    recipe.temperature = bestTemperature(
        recipe.temperature, solved.size(), cancel, [&](int index, const SolverOptions& options) {
            const Marginals marginals =
                MarginalSolver().solve(solved[index].energy, options, &solved[index].labels);
            return brierScore(asMat(marginals.probability[0]), solved[index].truth);
        });
    recipe.energy.markCost = markCostFor(recipe.energy, recipe.temperature);
}

}  // namespace tapcut
