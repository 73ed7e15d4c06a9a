#include "core/infer/energy.h"

#include <algorithm>
#include <cmath>

namespace tapcut {

std::vector<float> truncatedLinearTable(int labels, float truncation) {
    std::vector<float> table;
    for (int a = 0; a < labels; ++a) {
        for (int b = 0; b < labels; ++b)
            table.push_back(std::min(static_cast<float>(std::abs(a - b)), truncation));
    }
    return table;
}

double evaluate(const Energy& energy, const Plane<Label>& labels) {
    double total = energy.offset;
    for (size_t i = 0; i < labels.size(); ++i) total += energy.unary[labels[i]][i];
    for (int d = 0; d < energy.directions(); ++d) {
        forEachEdge(energy.width(), energy.height(), d,
                    [&](size_t i, size_t j) { total += energy.pairCost(i, d, labels[i], labels[j]); });
    }
    return total;
}

double evaluate(const BinaryEnergy& energy, const Plane<uint8_t>& labels) {
    double total = 0;
    for (size_t i = 0; i < labels.size(); ++i) {
        total += std::max(labels[i] != 0 ? -energy.bias[i] : energy.bias[i], 0.0F);
    }
    for (int d = 0; d < energy.directions(); ++d) {
        forEachEdge(energy.width(), energy.height(), d, [&](size_t i, size_t j) {
            if (labels[i] != labels[j]) total += energy.weights[d][i];
        });
    }
    return total;
}

BinaryEnergy foldToBinary(const Energy& energy) {
    BinaryEnergy folded{energy.unary[0], {}};
    for (size_t i = 0; i < folded.bias.size(); ++i) folded.bias[i] -= energy.unary[1][i];
    for (int d = 0; d < energy.directions(); ++d) {
        Plane<float>& weights = folded.weights.emplace_back(energy.width(), energy.height());
        for (const PairTerm& term : energy.terms) {
            const std::vector<float>& table = term.tables[d];
            const float disagreement = (table[1] + table[2] - table[0] - table[3]) / 2;
            const float ownBias = table[0] - table[2] + disagreement;
            const float neighbourBias = table[0] - table[1] + disagreement;
            const Plane<float>& scale = term.weights[d];
            forEachEdge(energy.width(), energy.height(), d,
                        [&](size_t i, size_t) { weights[i] += scale[i] * disagreement; });
            if (ownBias == 0 && neighbourBias == 0) continue;
            forEachEdge(energy.width(), energy.height(), d, [&](size_t i, size_t j) {
                folded.bias[i] += scale[i] * ownBias;
                folded.bias[j] += scale[i] * neighbourBias;
            });
        }
    }
    return folded;
}

Energy toEnergy(const BinaryEnergy& energy) {
    Energy result;
    result.unary = {energy.bias, energy.bias};
    for (float& cost : result.unary[0]) cost = std::max(cost, 0.0F);
    for (float& cost : result.unary[1]) cost = std::max(-cost, 0.0F);
    result.terms.push_back({energy.weights, {energy.weights.size(), truncatedLinearTable(2, 1)}});
    return result;
}

WeightRange weightRange(const std::vector<Plane<float>>& weights) {
    WeightRange range;
    for (size_t d = 0; d < weights.size(); ++d) {
        const Plane<float>& plane = weights[d];
        const Offset step = kDirections[d];
        // A running extreme per column vectorises, which one running extreme of floats does not.
        std::vector<float> lowest(plane.width());
        std::vector<float> highest(plane.width());
        for (int y = 0; y + step.dy < plane.height(); ++y) {
            const float* row = plane.row(y);
            for (int x = std::max(-step.dx, 0); x < plane.width() - std::max(step.dx, 0); ++x) {
                lowest[x] = row[x] < lowest[x] ? row[x] : lowest[x];
                highest[x] = row[x] > highest[x] ? row[x] : highest[x];
            }
        }
        range.lowest = std::min(range.lowest, *std::min_element(lowest.begin(), lowest.end()));
        range.highest = std::max(range.highest, *std::max_element(highest.begin(), highest.end()));
    }
    return range;
}

float largestPairCostRange(const Energy& energy) {
    float total = 0;
    for (const PairTerm& term : energy.terms) {
        float spread = 0;
        for (const std::vector<float>& table : term.tables) {
            const auto [lowest, highest] = std::minmax_element(table.begin(), table.end());
            spread = std::max(spread, *highest - *lowest);
        }
        total += spread * weightRange(term.weights).magnitude();
    }
    return total;
}

}  // namespace tapcut
