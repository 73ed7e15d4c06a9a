// Learns the weights of a recipe's final energy, and its temperature.
#pragma once

#include "core/learn/objectives/binary_instance.h"
#include "core/learn/predictors/cascade_training.h"

namespace tapcut {

/// The final energy's features, around the object, as the segmenter would compute them.
FeaturePlanes finalFeatures(const Recipe& recipe, const Example& example);

EnergyReport trainEnergy(Recipe& recipe, const std::vector<Example>& examples, const EnergyTraining& training,
                         const Watchers& watchers);

/// Sets the temperature at which the default method's probabilities have the lowest Brier score.
void fitTemperature(Recipe& recipe, const std::vector<Example>& examples, Cancel cancel);

}  // namespace tapcut
