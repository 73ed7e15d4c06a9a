#include "core/infer/sweep/banded_tables.h"

#include <algorithm>
#include <cmath>

namespace tapcut::sweep {
namespace {

/// A table as one neighbour sees it, less its highest entry.
Plane<float> neighbourTable(const PairTerm& term, int labels, int neighbour) {
    const auto directions = static_cast<int>(term.tables.size());
    const std::vector<float>& table = term.tables[neighbour % directions];
    const float highest = *std::max_element(table.begin(), table.end());
    Plane<float> result(labels, labels);
    for (int a = 0; a < labels; ++a) {
        for (int b = 0; b < labels; ++b) {
            result(b, a) = table[neighbour < directions ? a * labels + b : b * labels + a] - highest;
        }
    }
    return result;
}

BandShape findShape(const Energy& energy) {
    BandShape shape;
    shape.shared = true;
    shape.toeplitz = true;
    const int labels = energy.labels();
    for (const PairTerm& term : energy.terms) {
        // Under a negative weight the constant would dominate a message, and the band would be lost in it.
        if (weightRange(term.weights).lowest < 0) shape.radius = labels - 1;
        const Plane<float> first = neighbourTable(term, labels, 0);
        for (int n = 0; n < 2 * energy.directions(); ++n) {
            const Plane<float> table = neighbourTable(term, labels, n);
            shape.shared = shape.shared && table == first;
            for (int a = 0; a < labels; ++a) {
                for (int b = 0; b < labels; ++b) {
                    if (table(b, a) != 0) shape.radius = std::max(shape.radius, std::abs(a - b));
                    if (a > 0 && b > 0 && table(b, a) != table(b - 1, a - 1)) shape.toeplitz = false;
                }
            }
        }
    }
    shape.dense = shape.radius == labels - 1;
    return shape;
}

}  // namespace

BandedTables bandTables(const Energy& energy, float temperature) {
    BandedTables tables{findShape(energy), std::vector<float>(energy.terms.size())};
    tables.shape.strong = largestPairCostRange(energy) / temperature > 40;
    const int radius = tables.shape.radius;
    for (size_t term = 0; term < energy.terms.size(); ++term) {
        for (int n = 0; n < (tables.shape.shared ? 1 : 2 * energy.directions()); ++n) {
            const Plane<float> table = neighbourTable(energy.terms[term], energy.labels(), n);
            tables.values[term] =
                std::min(tables.values[term], *std::min_element(table.begin(), table.end()));
            for (int a = 0; a < energy.labels(); ++a) {
                for (int b = a - radius; b <= a + radius; ++b) {
                    tables.values.push_back(table.contains(b, a) ? table(b, a) : 0);
                }
            }
        }
    }
    return tables;
}

}  // namespace tapcut::sweep
