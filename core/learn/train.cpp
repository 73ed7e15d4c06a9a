#include "core/learn/train.h"

#include <set>

#include "core/base/error.h"
#include "core/learn/predictors/automatic_training.h"
#include "core/learn/simulate/corrections.h"
#include "core/learn/simulate/painted_objects.h"

namespace tapcut {
namespace {

constexpr size_t kMostSvmExamples = 80;  // Each holds a graph, and a dozen weights need no more.
constexpr int kPartnerExamples = 300;

bool asksSam(const Training& training) {
    return training.features == FeatureSet::All && training.start != nullptr && training.start->asksSam();
}

bool tunes(const Training& training) {
    return training.start != nullptr && !training.fromScratch;
}

PromptKind recipeKindOf(Gesture gesture, const Training& training) {
    return gesture == Gesture::Clicks && asksSam(training) ? PromptKind::Clicks : kindOf(gesture);
}

std::vector<Simulation> simulationsFor(PromptKind kind, const Training& training) {
    std::vector<Simulation> result;
    std::ranges::copy_if(training.simulations, std::back_inserter(result), [&](Simulation one) {
        return kind == PromptKind::FurtherMark || recipeKindOf(one.gesture, training) == kind;
    });
    // Most corrections follow a click.
    if (kind == PromptKind::FurtherMark) result.insert(result.end(), result.size(), {Gesture::Clicks});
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
    if (tunes(training)) return partner;
    std::vector<Example> few = evenlyThinned(examples, kPartnerExamples);
    Recipe crude = grabCutModel().recipes.at(few.front().prompts.kind());
    crude.stages.resize(1);
    crude.workingPixels /= 4;
    addCorrections(few, crude, training.seed, training.watchers.cancel);
    trainNetworks(partner, few, training.seed, {.cancel = training.watchers.cancel});
    return partner;
}

Recipe startingRecipe(PromptKind kind, const Training& training) {
    Recipe recipe = asksSam(training) ? blueprintWithSam(kind, *training.start->standIn)
                                      : blueprint(training.features, kind);
    if (training.features == FeatureSet::All && tunes(training))
        recipe = withNewCues(training.start->recipes.at(kind), recipe);
    if (asksSam(training)) recipe.sam = training.start->sam();
    return recipe;
}

/// What has been trained so far, and for further marks the network's own answers.
Model correctionPartner(const Model& trained, Recipe further) {
    Model partner = trained;
    if (Stage& stage = further.stages.front(); stage.network.empty()) stage.unary = {{"sam.best", 1}};
    partner.recipes[PromptKind::FurtherMark] = std::move(further);
    return partner;
}

void trainKind(PromptKind kind, const std::vector<LabelledImage>& images, const Training& training,
               const Progress& progress, Trained& trained) {
    const std::vector<Example> given = givenExamples(images, kind);
    std::vector<Simulation> simulations = simulationsFor(kind, training);
    const bool hasNetworks = training.features == FeatureSet::All;
    if (simulations.empty() && hasNetworks) simulations = likeGiven(given);
    std::vector<Example> examples;
    if (!simulations.empty()) {
        const auto count =
            hasNetworks ? training.examples : static_cast<int>(std::min(images.size(), kMostSvmExamples));
        // Each variation would have to be encoded, and the pretrained network has seen enough of them.
        examples =
            simulatedExamples(images, simulations, count, hasNetworks && !asksSam(training), training.seed);
    }
    if (examples.empty() && given.empty())
        throw Error("No mask holds an object to learn from. Check the masks' values.");

    Recipe recipe = startingRecipe(kind, training);
    const auto during = [&](double from, double to) {
        return Watchers{[&progress, from, to](const std::string& step, double share) {
                            progress(step, from + (to - from) * share);
                        },
                        training.watchers.onLoss, training.watchers.cancel};
    };
    const double networkShare = hasNetworks ? 0.7 : 0;
    if (hasNetworks) {
        progress("examples", 0);
        if (kind == PromptKind::FurtherMark) {
            addFurtherMarks(examples, correctionPartner(trained.model, recipe), training.seed,
                            during(0, 0.2));
        } else if (asksSam(training)) {
            addStrayClicks(examples, training.seed);
        } else {
            addCorrections(examples, clickPartner(recipe, examples, training), training.seed,
                           training.watchers.cancel);
        }
        examples.insert(examples.end(), given.begin(), given.end());
        if (training.watchers.cancel.requested() || examples.empty()) return;
        // The classic stages of a new recipe have their weights.
        const auto first = tunes(training) ? recipe.stages.begin()
                                           : std::ranges::find_if(recipe.stages, [](const Stage& stage) {
                                                 return stage.network.empty();
                                             });
        trainNetworks(recipe, examples, training.seed,
                      during(kind == PromptKind::FurtherMark ? 0.2 : 0, networkShare),
                      first - recipe.stages.begin());
        if (recipe.stages.empty()) return;
    }
    const std::vector<Example> forEnergy =
        evenlyThinned(withExactOutlines(given.empty() ? examples : given), kMostSvmExamples);
    trained.reports[kind] = trainEnergy(recipe, forEnergy, training.energy, during(networkShare, 0.95));
    progress("temperature", 0.95);
    fitTemperature(recipe, forEnergy, training.watchers.cancel);
    trained.model.recipes[kind] = recipe;
}

}  // namespace

Trained train(const std::vector<LabelledImage>& images, const std::vector<std::string>& classes,
              const Training& training) {
    std::set<PromptKind> kinds;
    for (const Simulation simulation : training.simulations)
        kinds.insert(recipeKindOf(simulation.gesture, training));
    if (kinds.contains(PromptKind::Clicks)) kinds.insert(PromptKind::FurtherMark);
    for (const LabelledImage& image : images) {
        for (const Prompts& prompts : image.given) kinds.insert(prompts.kind());
    }
    Trained trained;
    trained.model.buildsOnDefault = asksSam(training);
    std::vector<LabelledImage> all = images;
    if (!kinds.empty() && asksSam(training) && training.fromScratch)
        std::ranges::copy(paintedObjects(images, static_cast<int>(images.size()) / 8, training.seed),
                          std::back_inserter(all));
    if (kinds.empty())
        trained.model.automatic = trainAutomatic(images, classes, training, trained.automaticReport);
    for (double done = 0; const PromptKind kind : kinds) {
        if (training.watchers.cancel.requested()) break;
        trainKind(
            kind, all, training,
            [&](const std::string& step, double share) {
                training.watchers.progress(step, (done + share) / static_cast<double>(kinds.size()));
            },
            trained);
        ++done;
    }
    return trained;
}

}  // namespace tapcut
