#include "core/segment/model.h"

namespace tapcut {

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
