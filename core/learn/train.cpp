#include "core/learn/train.h"

#include <set>

#include "core/base/error.h"
#include "core/learn/predictors/automatic_training.h"

namespace tapcut {
namespace {

constexpr size_t kMostSvmExamples = 80;  // Each holds a graph, and a dozen weights need no more.
constexpr int kPartnerExamples = 300;

std::vector<Simulation> simulationsOfKind(const std::vector<Simulation>& simulations, PromptKind kind) {
    std::vector<Simulation> result;
    std::ranges::copy_if(simulations, std::back_inserter(result),
                         [&](Simulation one) { return kindOf(one.gesture) == kind; });
    return result;
}

/// Given prompts are too few for a network, so simulated ones of the same kind join them.
std::vector<Simulation> likeGiven(const std::vector<Example>& given) {
    std::vector<Simulation> simulations;
    for (const Example& example : given) {
        const Prompts& prompts = example.prompts;
        if (const Vertices* polygon = prompts.find<Vertices>()) {
            simulations.push_back({Gesture::Polygon, static_cast<int>(polygon->size())});
        } else if (prompts.kind() == PromptKind::Outline) {
            simulations.push_back({Gesture::RoughMask});
        } else {
            simulations.push_back({prompts.kind() == PromptKind::Box ? Gesture::Box : Gesture::Scribbles});
        }
    }
    return simulations;
}

/// A quick recipe whose mistakes simulated people can correct.
Recipe clickPartner(const Recipe& recipe, const std::vector<Example>& examples, const Training& training) {
    Recipe partner = recipe;
    partner.stages.resize(std::min<size_t>(partner.stages.size(), 2));
    partner.boundary = {};
    if (training.start != nullptr) return partner;
    std::vector<Example> few = evenlyThinned(examples, kPartnerExamples);
    Recipe crude = grabCutModel().recipes.at(few.front().prompts.kind());
    crude.stages.resize(1);
    crude.workingPixels /= 4;
    addCorrections(few, crude, training.seed, training.watchers.cancel);
    trainNetworks(partner, few, training.seed, {.cancel = training.watchers.cancel});
    return partner;
}

void trainKind(PromptKind kind, const std::vector<LabelledImage>& images, const Training& training,
               const Progress& progress, Trained& trained) {
    const std::vector<Example> given = givenExamples(images, kind);
    std::vector<Simulation> simulations = simulationsOfKind(training.simulations, kind);
    const bool hasNetworks = training.features == FeatureSet::All;
    if (simulations.empty() && hasNetworks) simulations = likeGiven(given);
    std::vector<Example> examples;
    if (!simulations.empty()) {
        const auto count =
            hasNetworks ? training.examples : static_cast<int>(std::min(images.size(), kMostSvmExamples));
        examples = simulatedExamples(images, simulations, count, hasNetworks, training.seed);
    }
    if (examples.empty() && given.empty())
        throw Error("No mask holds an object to learn from. Check the masks' values.");

    Recipe recipe = blueprint(training.features, kind);
    const auto during = [&](double from, double to) {
        return Watchers{[&progress, from, to](const std::string& step, double share) {
                            progress(step, from + (to - from) * share);
                        },
                        training.watchers.onLoss, training.watchers.cancel};
    };
    const double networkShare = hasNetworks ? 0.7 : 0;
    if (hasNetworks) {
        if (training.start != nullptr) recipe = withNewCues(training.start->recipes.at(kind), recipe);
        progress("examples", 0);
        addCorrections(examples, clickPartner(recipe, examples, training), training.seed,
                       training.watchers.cancel);
        examples.insert(examples.end(), given.begin(), given.end());
        if (training.watchers.cancel.requested()) return;
        trainNetworks(recipe, examples, training.seed, during(0, networkShare));
        if (recipe.stages.empty()) return;
    }
    const std::vector<Example> forEnergy = evenlyThinned(given.empty() ? examples : given, kMostSvmExamples);
    trained.reports[kind] = trainEnergy(recipe, forEnergy, training.energy, during(networkShare, 0.95));
    progress("temperature", 0.95);
    fitTemperature(recipe, forEnergy, training.watchers.cancel);
    trained.model.recipes[kind] = recipe;
}

}  // namespace

Trained train(const std::vector<LabelledImage>& images, const std::vector<std::string>& classes,
              const Training& training) {
    std::set<PromptKind> kinds;
    for (const Simulation simulation : training.simulations) kinds.insert(kindOf(simulation.gesture));
    for (const LabelledImage& image : images) {
        for (const Prompts& prompts : image.given) kinds.insert(prompts.kind());
    }
    Trained trained;
    if (kinds.empty())
        trained.model.automatic = trainAutomatic(images, classes, training, trained.automaticReport);
    for (double done = 0; const PromptKind kind : kinds) {
        if (training.watchers.cancel.requested()) break;
        trainKind(
            kind, images, training,
            [&](const std::string& step, double share) {
                training.watchers.progress(step, (done + share) / static_cast<double>(kinds.size()));
            },
            trained);
        ++done;
    }
    return trained;
}

}  // namespace tapcut
