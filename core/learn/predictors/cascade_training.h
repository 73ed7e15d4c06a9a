// Trains a recipe's networks, each on what the ones before it make of the examples.
#pragma once

#include "core/learn/objectives/weight_fit.h"
#include "core/learn/simulate/examples.h"
#include "core/segment/model.h"

namespace tapcut {

/// Fits the judges and the networks that have inputs, from the stage `first` on, and then the boundary
/// network. After a cancellation the recipe still works: stages that have no weights yet are dropped.
void trainNetworks(Recipe& recipe, const std::vector<Example>& examples, uint64_t seed,
                   const Watchers& watchers, size_t first = 0);

}  // namespace tapcut
