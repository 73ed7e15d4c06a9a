// Labels and probabilities for any energy, by whichever method the options name.
#pragma once

#include "core/infer/marginals.h"

namespace tapcut {

struct Solution {
    Plane<Label> labels;
    std::vector<Plane<float>> probability;  ///< One plane per label, or none.
    Summary summary;
};

/// A marginal method gives probabilities, and labels by the largest. Otherwise the labels are a cut's, and
/// the probabilities, if wanted, are the automatic method's, started from those labels.
Solution solve(const Energy& energy, const SolverOptions& options, bool wantProbability);

Plane<Label> likeliestLabels(const std::vector<Plane<float>>& probability);

}  // namespace tapcut
