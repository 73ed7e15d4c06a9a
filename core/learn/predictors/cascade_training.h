// Trains a recipe's networks, each on what the ones before it make of the examples.
#pragma once

#include "core/learn/objectives/weight_fit.h"
#include "core/learn/simulate/examples.h"
#include "core/segment/model.h"

namespace tapcut {

/// Adds the clicks with which a person would correct `partner`'s results: several to examples that began
/// with a click, and a few to some of the others.
void addCorrections(std::vector<Example>& examples, const Recipe& partner, uint64_t seed, Cancel cancel);

/// Fits the stages' networks and the boundary network, if it has inputs. After a cancellation the recipe
/// still works: stages that have no weights yet are dropped.
void trainNetworks(Recipe& recipe, const std::vector<Example>& examples, uint64_t seed,
                   const Watchers& watchers);

}  // namespace tapcut
