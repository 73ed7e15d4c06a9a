// The marks with which a simulated person puts a result right.
#pragma once

#include "core/base/progress.h"
#include "core/learn/simulate/examples.h"
#include "core/segment/model.h"

namespace tapcut {

/// Adds the clicks with which a person would correct `partner`'s results: several to examples that began
/// with a click, and a few to some of the others.
void addCorrections(std::vector<Example>& examples, const Recipe& partner, uint64_t seed, Cancel cancel);

/// Gives a few examples a handful of clicks, as when an object is solved afresh from all of its prompts.
void addStrayClicks(std::vector<Example>& examples, uint64_t seed);

/// Takes each example through some rounds of correction, as the editor would, and leaves it with the last
/// mask and the mark that is to amend it. Those that need no correction are dropped.
void addFurtherMarks(std::vector<Example>& examples, const Model& partner, uint64_t seed,
                     const Watchers& watchers);

}  // namespace tapcut
