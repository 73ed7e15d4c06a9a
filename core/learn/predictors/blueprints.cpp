#include "core/learn/predictors/blueprints.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/features/colour/boundary_cues.h"
#include "core/features/cues.h"

namespace tapcut {
namespace {

constexpr int kStages = 4;

bool isUseful(const std::string& cue, PromptKind kind) {
    if (cue == "constant" || cue == "histogram" || cue == "mixture") return false;
    if (cue.starts_with("reach.")) return kind != PromptKind::Marks;
    if (cue.starts_with("marks.")) return kind == PromptKind::Marks;
    if (cue == "region.roughness") return kind == PromptKind::Outline;
    const bool needsRegion =
        cue == "distance" || cue.starts_with("region.") || cue.starts_with("path-to-core.");
    return kind != PromptKind::Marks || !needsRegion;
}

Recipe cascadeOfNetworks(PromptKind kind) {
    Recipe recipe;
    for (int index = 0; index < kStages; ++index) {
        Stage& stage = recipe.stages.emplace_back();
        // Marks do not say how large the object is; two stages find that out.
        stage.zoom = kind == PromptKind::Marks && index == 2;
        for (const CueGroup& group : cueGroups()) {
            if (group.readsEstimate && index == 0) continue;
            std::ranges::copy_if(group.names, std::back_inserter(stage.network.inputs),
                                 [&](const std::string& cue) { return isUseful(cue, kind); });
        }
    }
    recipe.boundary.inputs = BoundaryCues::names();
    recipe.energy = {.unary = {{"constant", 0}, {"score", 1}},
                     .pairwise = {{"constant", 0.3}, {"contrast", 1}, {"sharp-contrast", 1}}};
    recipe.temperature = 3;
    return recipe;
}

void addInputs(Network& network, const std::vector<std::string>& wanted) {
    for (const std::string& name : wanted) {
        if (network.empty() || std::ranges::count(network.inputs, name) > 0) continue;
        network.inputs.push_back(name);
        Layer& first = network.layers.front();
        for (auto output = std::ssize(first.biases); output > 0; --output)
            first.weights.insert(first.weights.begin() + output * first.inputs, 0);
        ++first.inputs;
    }
}

}  // namespace

Recipe blueprint(FeatureSet features, PromptKind kind) {
    Recipe recipe;
    if (features == FeatureSet::All) {
        recipe = cascadeOfNetworks(kind);
    } else if (features == FeatureSet::Basic) {
        recipe.energy = {.unary = {{"mixture", 1}}, .pairwise = {{"constant", 1}, {"contrast", 1}}};
    } else {
        recipe.energy.unary = {{"constant", 0}, {"distance", 20}, {"histogram", 1}};
        for (const char* edge : {"constant", "intensity", "chroma"}) {
            for (const char* direction : {"horizontal", "vertical", "diagonal"})
                recipe.energy.pairwise.push_back({text(edge, ".", direction), 1});
        }
    }
    recipe.energy.markCost = markCostFor(recipe.energy, recipe.temperature);
    return recipe;
}

Recipe withNewCues(Recipe trained, const Recipe& blueprint) {
    for (size_t index = 0; index < std::min(trained.stages.size(), blueprint.stages.size()); ++index)
        addInputs(trained.stages[index].network, blueprint.stages[index].network.inputs);
    for (const auto terms : {&Stage::unary, &Stage::pairwise}) {
        for (const Term& term : blueprint.energy.*terms) {
            if (std::ranges::count(trained.energy.*terms, term.feature, &Term::feature) == 0)
                (trained.energy.*terms).push_back({term.feature, 0});
        }
    }
    return trained;
}

double markCostFor(const Stage& stage, double temperature) {
    double edges = 0;
    for (const Term& term : stage.pairwise) edges += term.weight;
    return 9 * edges + 20 * temperature;
}

}  // namespace tapcut
