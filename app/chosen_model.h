#pragma once

#include "core/io/datasets/prompt_files.h"
#include "core/io/models/named_models.h"

namespace tapcut {

struct ChosenModel {
    std::string name;
    std::shared_ptr<const Model> model;
};

/// The model that --model names. With no name it is the default, or if the weights cannot be had the classic
/// one, which is said on standard error. `needsSam` tells from a model whether the command would ask its
/// network.
ChosenModel chooseModel(
    const std::string& name,
    const std::function<bool(const Model&)>& needsSam = [](const Model&) { return true; });

/// Whether these prompts go to the recipes for prompts. An automatic model takes marks itself.
bool asksForObjects(const PromptPaths& prompts, const Model& model);

/// Runs work that may download weights, and tells of that on standard error.
void showingDownload(const std::function<void(const Watchers&)>& work);

}  // namespace tapcut
