#include "core/infer/solve.h"

#include <algorithm>

#include "core/infer/expansion.h"
#include "core/infer/grid_cut.h"

namespace tapcut {
namespace {

Solution solveTwoLabels(const BinaryEnergy& energy, const SolverOptions& options, bool wantProbability) {
    Solution solution;
    Plane<uint8_t> cut;
    if (!isMarginal(options.method)) {
        cut = GridCut().solve(energy);
        solution.labels = Plane<Label>(cut.width(), cut.height());
        std::copy(cut.begin(), cut.end(), solution.labels.begin());
        solution.summary.iterations = 1;
        if (!wantProbability) return solution;
    }
    Marginals marginals = MarginalSolver().solve(energy, options, cut.empty() ? nullptr : &cut);
    solution.summary = marginals.summary;
    solution.probability.push_back(marginals.probability[0]);
    for (float& probability : solution.probability[0]) probability = 1 - probability;
    solution.probability.push_back(std::move(marginals.probability[0]));
    return solution;
}

Solution solveManyLabels(const Energy& energy, const SolverOptions& options, bool wantProbability) {
    Solution solution;
    if (!isMarginal(options.method)) {
        solution.labels = cheapestLabels(energy);
        solution.summary = expand(energy, options, solution.labels);
        if (!wantProbability) return solution;
    }
    Marginals marginals =
        MarginalSolver().solve(energy, options, solution.labels.empty() ? nullptr : &solution.labels);
    solution.summary = marginals.summary;
    solution.probability = std::move(marginals.probability);
    return solution;
}

}  // namespace

Solution solve(const Energy& energy, const SolverOptions& options, bool wantProbability) {
    Method largest = options.method;
    if (wantProbability && !isMarginal(largest)) largest = automaticMethod(energy, options.temperature);
    requireSolvable(largest, energy.width(), energy.height(), energy.labels(), energy.directions());
    Solution solution = energy.labels() == 2 ? solveTwoLabels(foldToBinary(energy), options, wantProbability)
                                             : solveManyLabels(energy, options, wantProbability);
    if (solution.labels.empty()) solution.labels = likeliestLabels(solution.probability);
    return solution;
}

Plane<Label> likeliestLabels(const std::vector<Plane<float>>& probability) {
    Plane<float> highest = probability[0];
    Plane<Label> labels(highest.width(), highest.height());
    for (size_t label = 1; label < probability.size(); ++label) {
        for (size_t i = 0; i < labels.size(); ++i) {
            labels[i] = probability[label][i] > highest[i] ? static_cast<Label>(label) : labels[i];
            highest[i] = std::max(highest[i], probability[label][i]);
        }
    }
    return labels;
}

}  // namespace tapcut
