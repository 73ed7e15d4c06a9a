// Marginal probabilities of exp(-energy / T): mean field and TAP (Saito, Okatani and Deguchi, 2012),
// sum-product belief propagation, and Gibbs sampling.
#pragma once

#include <memory>

#include "core/infer/sweep/sweeper.h"

namespace tapcut {

struct Marginals {
    /// One plane per label; for a BinaryEnergy, the object's alone.
    std::vector<Plane<float>> probability;
    Summary summary;
};

/// The most accurate method that converges at this temperature. The TAP series fails on strong edges.
Method automaticMethod(const BinaryEnergy& energy, float temperature);
Method automaticMethod(const Energy& energy, float temperature);

/// Throws if the method does not exist for this many labels, or would not fit in memory beside the energy.
void requireSolvable(Method method, int width, int height, int labels, int directions);

/// Each solve starts from the state that the last one left, if the size and the method are the same.
class MarginalSolver {
public:
    MarginalSolver();

    /// A `guess`, such as the minimum cut, selects the fixed point where there are several.
    Marginals solve(const BinaryEnergy& energy, const SolverOptions& options,
                    const Plane<uint8_t>* guess = nullptr);
    Marginals solve(const Energy& energy, const SolverOptions& options, const Plane<Label>* guess = nullptr);

    /// Makes the next solve a cold start.
    void forget() { grid_.forget(); }

private:
    Marginals relax(const SolverOptions& options);
    Marginals sample(const SolverOptions& options);
    Summary runOnBestDevice(const sweep::Run& run, const SolverOptions& options);

    sweep::Grid grid_;
    std::unique_ptr<sweep::Sweeper> gpu_;
};

}  // namespace tapcut
