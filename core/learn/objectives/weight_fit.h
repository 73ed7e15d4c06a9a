// What prompted and automatic training share: choosing C, fitting the weights, and finding the temperature.
#pragma once

#include <optional>
#include <string>

#include "core/base/progress.h"
#include "core/infer/solver_options.h"
#include "core/learn/objectives/structured_svm.h"

namespace tapcut {

struct EnergyTraining {
    Objective objective = Objective::MarginLoss;
    std::optional<double> c;  ///< By default the best on a held-out quarter of the images.
    double c2 = 0;
};

struct EnergyReport {
    double c = 0;
    double objective = 0;
    int rounds = 0;
    std::optional<double> trainingScore;  ///< 1 - the instances' mean loss.
    std::optional<double> heldOutScore;   ///< Held out from the SVM only.
};

inline bool isBaseline(Objective objective) {
    return objective == Objective::Pseudolikelihood || objective == Objective::Unary;
}

/// Improves `weights`; for a baseline, whose weights the caller has fitted, only scores them. `images` says
/// which image each instance came from.
EnergyReport fitWeights(std::vector<std::unique_ptr<Instance>> instances, const std::vector<int>& images,
                        int firstPairwise, Eigen::VectorXd& weights, const EnergyTraining& training,
                        const Watchers& watchers);

/// The temperature, within a factor of 20 of `start`, at which `count` cases have the lowest Brier score.
float bestTemperature(double start, size_t count, Cancel cancel,
                      const std::function<double(int, const SolverOptions&)>& brierOf);

}  // namespace tapcut
