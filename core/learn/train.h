// From labelled images to a model.
#pragma once

#include "core/learn/objectives/energy_training.h"
#include "core/learn/predictors/blueprints.h"

namespace tapcut {

struct Training {
    FeatureSet features = FeatureSet::All;
    EnergyTraining energy;
    std::vector<Simulation> simulations;  ///< Beside any prompts that came with the images.
    int examples = 400;                   ///< Simulated ones for the networks, per kind of prompt.

    /// Networks are tuned from this model's, and ask the pretrained network if it does. Null is as
    /// fromScratch.
    const Model* start = nullptr;
    /// Trains new networks of the same kind instead, which needs more examples.
    bool fromScratch = false;

    uint64_t seed = 0;
    Watchers watchers;
};

struct Trained {
    Model model;  ///< Has a recipe for each kind of prompt that was trained.
    std::map<PromptKind, EnergyReport> reports;
    EnergyReport automaticReport;

    bool empty() const { return model.recipes.empty() && !model.automatic; }
};

/// With no prompts, given or simulated, learns an automatic recipe for `classes`. If cancelled, returns what
/// has been learned so far, which may be nothing.
Trained train(const std::vector<LabelledImage>& images, const std::vector<std::string>& classes,
              const Training& training);

}  // namespace tapcut
