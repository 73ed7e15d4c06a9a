// The mean-field paper's experiment: every marginal method on one energy, against a long sampling run.
#pragma once

#include <functional>

#include "core/infer/solve.h"

namespace tapcut {

/// An error is the mean over pixels of half the summed absolute differences of the labels' probabilities.
/// For two labels that is the absolute error of the object's probability.
struct Checkpoint {
    int sweeps = 0;
    double milliseconds = 0;
    double error = 0;
};

struct MethodResult {
    Method method = Method::MeanField;
    std::vector<Checkpoint> curve;  ///< Full sweeps from a cold start, to `options.iterations`.
    double millisecondsPer100 = 0;
    double movingShare = 0;  ///< Of pixels whose probability moves by over 0.005 in one more sweep.
    std::vector<Plane<float>> probability;
    Plane<float> errors;
};

struct Comparison {
    std::vector<Plane<float>> reference;  ///< The mean of two independent chains.
    double chainDistance = 0;             ///< Between them; the reference's own error is about half of it.
    std::vector<MethodResult> methods;
};

Comparison compareMethods(const Energy& energy, const SolverOptions& options, int samples,
                          const std::function<void(double)>& progress);

}  // namespace tapcut
