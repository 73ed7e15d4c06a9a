#include "core/learn/predictors/blueprints.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/features/colour/boundary_cues.h"
#include "core/features/cues.h"
#include "core/features/pretrained/candidates.h"

namespace tapcut {
namespace {

constexpr int kStages = 4;

bool isUseful(const std::string& cue, PromptKind kind) {
    if (cue == "constant" || cue == "histogram" || cue == "mixture" || cue.starts_with("sam.")) return false;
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

/// The cues whose names begin with one of these.
std::vector<std::string> cuesLike(const std::vector<std::string>& heads) {
    std::vector<std::string> names;
    for (const CueGroup& group : cueGroups()) {
        std::ranges::copy_if(group.names, std::back_inserter(names), [&](const std::string& cue) {
            return std::ranges::any_of(heads, [&](const std::string& head) { return cue.starts_with(head); });
        });
    }
    return names;
}

Stage asking(const std::vector<std::string>& questions, bool closeUp, int side,
             const std::vector<std::string>& cues) {
    return {.network = {cuesLike(cues)},

            .inquiry = Inquiry{questions, closeUp, side * side, {traitNames()}}};
}

/// Asks about the overview, and takes this cue for its estimate.
Stage taking(const char* cue, const std::vector<std::string>& questions) {
    Stage stage = asking(questions, false, 160, {});
    stage.unary = {{cue, 1}};
    return stage;
}

std::vector<Stage> stagesWithSam(PromptKind kind) {
    const auto with = [](std::vector<std::string> cues, const std::vector<std::string>& more) {
        cues.insert(cues.end(), more.begin(), more.end());
        return cues;
    };
    const std::vector<std::string> answers = {"score",           "sam.like-best",      "sam.earlier",
                                              "sam.merit",       "sam.agreement",      "smooth.",
                                              "nearness.object", "nearness.background"};
    const std::vector<std::string> looks = with(answers, {"image.", "colour.", "texture.", "spread."});
    const std::vector<std::string> all = with(looks, {"chroma.", "path-ratio.", "connection."});
    switch (kind) {
        case PromptKind::Marks:
            return {asking({"extent+marks", "marks", "extent"}, false, 128, with(answers, {"sam.blend"})),
                    asking({"extent+marks", "marks+mask"}, true, 224, with(all, {"sam.blend"}))};
        case PromptKind::Box:
            return {taking("sam.blend", {"region+marks", "extent+core+marks"}),
                    asking({"region+marks", "extent+marks+mask"}, true, 240, with(all, {"sam.blend"}))};
        case PromptKind::Outline:
            return {asking({"region+marks", "extent+marks+mask", "extent+core+marks", "core+marks"}, false,
                           128, with(answers, {"sam.blend", "distance", "region.side", "region.roughness"})),
                    asking({"extent+marks", "extent+marks+mask"}, true, 224,
                           with(all, {"sam.blend", "distance", "region.side", "region.roughness"}))};
        case PromptKind::Clicks:
            // No blend, because half way between a part and the whole is nothing that a person means.
            return {taking("sam.best", {"marks"}),
                    asking({"marks", "marks+mask", "extent+marks"}, true, 240, all)};
        case PromptKind::FurtherMark:
            return {asking({"box+marks+mask"}, true, 176, with(looks, {"sam.blend", "sam.newest."}))};
    }
    return {};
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

Recipe blueprintWithSam(PromptKind kind, const Model& classic) {
    Recipe recipe = blueprint(FeatureSet::All, kind);
    recipe.stages = classic.recipes.contains(kind) ? classic.recipes.at(kind).stages : std::vector<Stage>();
    // A box needs only enough to tell the figure from the ground, which the network can mistake in a loose
    // one.
    if (kind == PromptKind::Box) recipe.stages.resize(2);
    std::ranges::copy(stagesWithSam(kind), std::back_inserter(recipe.stages));
    recipe.energy.unary.push_back({"sam.best", 0});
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
