#include "core/segment/model.h"

#include <algorithm>

namespace tapcut {

bool Recipe::asksSam() const {
    return std::ranges::any_of(stages, [](const Stage& stage) { return stage.inquiry.has_value(); });
}

const Recipe& Model::recipeFor(const Prompts& prompts, bool further) const {
    if (further && recipes.contains(PromptKind::FurtherMark)) return recipes.at(PromptKind::FurtherMark);
    return recipes.at(prompts.areClicks() && recipes.contains(PromptKind::Clicks) ? PromptKind::Clicks
                                                                                  : prompts.kind());
}

bool Model::asksSam() const {
    return std::ranges::any_of(recipes, [](const auto& entry) { return entry.second.asksSam(); });
}

std::shared_ptr<const Sam> Model::sam() const {
    return recipes.empty() ? nullptr : recipes.begin()->second.sam;
}

std::shared_ptr<const Model> Model::with(const std::shared_ptr<const Sam>& loaded) const {
    const auto copy = std::make_shared<Model>(*this);
    for (auto& [kind, recipe] : copy->recipes) recipe.sam = loaded;
    return copy;
}

Model grabCutModel() {
    const Stage round{.unary = {{"mixture", 1}}, .pairwise = {{"contrast", 50}}, .markCost = 450};
    Model model;
    for (const PromptKind kind : {PromptKind::Marks, PromptKind::Box, PromptKind::Outline}) {
        const size_t rounds = kind == PromptKind::Box ? 8 : 3;
        model.recipes[kind] = {.stages = {rounds, round}, .energy = round, .temperature = 80};
    }
    return model;
}

}  // namespace tapcut
