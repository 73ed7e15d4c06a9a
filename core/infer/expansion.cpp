#include "core/infer/expansion.h"

#include <algorithm>

#include "core/infer/grid_cut.h"

namespace tapcut {
namespace {

/// Fills `move` with the choice between keeping a pixel's label (0) and switching it to alpha (1).
void buildMove(const Energy& energy, const Plane<Label>& labels, int alpha, BinaryEnergy& move) {
    for (size_t i = 0; i < labels.size(); ++i)
        move.bias[i] = energy.unary[labels[i]][i] - energy.unary[alpha][i];
    for (int d = 0; d < energy.directions(); ++d) {
        forEachEdge(energy.width(), energy.height(), d, [&](size_t i, size_t j) {
            const float keepBoth = energy.pairCost(i, d, labels[i], labels[j]);
            const float switchBoth = energy.pairCost(i, d, alpha, alpha);
            const float switchOwn = energy.pairCost(i, d, alpha, labels[j]);
            const float switchOther = energy.pairCost(i, d, labels[i], alpha);
            const float disagreement = (switchOwn + switchOther - keepBoth - switchBoth) / 2;
            // Dropping a negative weight overcharges the mixed choices, which keeps the move safe.
            float weight = std::max(disagreement, 0.0F);
            if (labels[i] == alpha || labels[j] == alpha) {
                weight = 0;
                move.bias[i] += keepBoth - switchOwn;
                move.bias[j] += keepBoth - switchOther;
            } else {
                move.bias[i] += keepBoth - switchOwn + disagreement;
                move.bias[j] += keepBoth - switchOther + disagreement;
            }
            move.weights[d][i] = weight;
        });
    }
}

}  // namespace

Plane<Label> cheapestLabels(const Energy& energy) {
    Plane<Label> labels(energy.width(), energy.height());
    Plane<float> lowest = energy.unary[0];
    for (int label = 1; label < energy.labels(); ++label) {
        for (size_t i = 0; i < labels.size(); ++i) {
            const float cost = energy.unary[label][i];
            labels[i] = cost < lowest[i] ? static_cast<Label>(label) : labels[i];
            lowest[i] = std::min(cost, lowest[i]);
        }
    }
    return labels;
}

Summary expand(const Energy& energy, const SolverOptions& options, Plane<Label>& labels) {
    const Plane<float> zeros(energy.width(), energy.height());
    BinaryEnergy move{zeros, {static_cast<size_t>(energy.directions()), zeros}};
    GridCut cut;
    Summary summary;
    double lowest = evaluate(energy, labels);
    int exhausted = 0;  // Labels in a row that have nothing more to gain.
    for (int attempt = 0; exhausted < energy.labels(); ++attempt) {
        const int alpha = attempt % energy.labels();
        if (options.cancel.requested()) summary.stop = Stop::Cancelled;
        if (alpha == 0 && summary.iterations == options.iterations) summary.stop = Stop::IterationLimit;
        if (summary.stop != Stop::Converged) break;
        if (alpha == 0) ++summary.iterations;

        buildMove(energy, labels, alpha, move);
        cut.forget();
        const Plane<uint8_t> switches = cut.solve(move);
        Plane<Label> moved = labels;
        for (size_t i = 0; i < moved.size(); ++i)
            moved[i] = switches[i] != 0 ? static_cast<Label>(alpha) : moved[i];
        ++exhausted;
        if (moved == labels) continue;
        if (const double candidate = evaluate(energy, moved); candidate < lowest) {
            lowest = candidate;
            labels = std::move(moved);
            exhausted = 1;
        }
    }
    return summary;
}

}  // namespace tapcut
