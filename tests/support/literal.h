// The oracles: each equation written out slowly in double precision, and enumeration of all labellings.
#pragma once

#include <functional>

#include "core/infer/energy.h"
#include "core/infer/solver_options.h"

namespace tapcut::test {

/// Indexed by pixel, then by label.
using Distributions = std::vector<std::vector<double>>;

/// Mean field (order 1) or TAP at T = 1, from the unary terms, all sites at once.
Distributions literalSpins(const BinaryEnergy& energy, int order, int sweeps);

/// K-label mean field or TAP2 at T = 1, in place, in the order of the four colours.
Distributions literalLabels(const Energy& energy, int order, int sweeps);

/// Sum-product at T = 1 from uniform messages, in the order of the four colours.
Distributions literalBeliefs(const Energy& energy, int sweeps);

void forEachLabelling(int width, int height, int labels,
                      const std::function<void(const Plane<Label>&)>& visit);
double literalEnergy(const Energy& energy, const Plane<Label>& labels);
Distributions exactMarginals(const Energy& energy, double temperature = 1);

/// The largest difference. A single plane is the probability of label 1.
double largestError(const std::vector<Plane<float>>& actual, const Distributions& expected);

}  // namespace tapcut::test
