// The only thing that a solver sees: costs on a 4- or 8-connected grid. Lower is better.
#pragma once

#include <cstdint>
#include <vector>

#include "core/base/plane.h"

namespace tapcut {

using Label = uint16_t;
inline constexpr int kMaxLabels = 4096;

struct Offset {
    int dx;
    int dy;
};

/// East, south, south-east, south-west. A 4-connected grid has the first two.
inline constexpr Offset kDirections[4] = {{1, 0}, {0, 1}, {1, 1}, {-1, 1}};

/// The edge from pixel i in direction d to pixel j costs weights[d](i) * tables[d][x_i * K + x_j].
/// Edges that would leave the grid are ignored.
struct PairTerm {
    std::vector<Plane<float>> weights;
    std::vector<std::vector<float>> tables;
};

struct Energy {
    std::vector<Plane<float>> unary;  ///< One plane per label.
    std::vector<PairTerm> terms;      ///< At least one; all have the same number of directions.
    double offset = 0;                ///< Added to every labelling's energy.

    int width() const { return unary.front().width(); }
    int height() const { return unary.front().height(); }
    int labels() const { return static_cast<int>(unary.size()); }
    int directions() const { return static_cast<int>(terms.front().weights.size()); }

    float pairCost(size_t pixel, int direction, int own, int neighbour) const {
        float cost = 0;
        for (const PairTerm& term : terms) {
            cost += term.weights[direction][pixel] * term.tables[direction][own * labels() + neighbour];
        }
        return cost;
    }
};

/// Two labels: background (0) costs `bias` more than object (1), and an edge costs its weight when its
/// ends differ.
struct BinaryEnergy {
    Plane<float> bias;
    std::vector<Plane<float>> weights;

    int width() const { return bias.width(); }
    int height() const { return bias.height(); }
    int directions() const { return static_cast<int>(weights.size()); }
};

/// Calls visit(i, j) with the pixel indices of every edge in one direction.
template <class Visit>
void forEachEdge(int width, int height, int direction, Visit visit) {
    const Offset step = kDirections[direction];
    const int first = step.dx < 0 ? 1 : 0;
    const int last = step.dx > 0 ? width - 1 : width;
    const size_t distance = static_cast<size_t>(step.dy) * width + step.dx;
    for (int y = 0; y + step.dy < height; ++y) {
        const size_t row = static_cast<size_t>(y) * width;
        for (size_t i = row + first; i < row + last; ++i) visit(i, i + distance);
    }
}

/// min(|a - b|, truncation). A truncation of 1 is the Potts table.
std::vector<float> truncatedLinearTable(int labels, float truncation);

double evaluate(const Energy& energy, const Plane<Label>& labels);
double evaluate(const BinaryEnergy& energy, const Plane<uint8_t>& labels);

/// The same distribution over labellings as a two-label `energy`, whatever its tables.
BinaryEnergy foldToBinary(const Energy& energy);
Energy toEnergy(const BinaryEnergy& energy);

/// The smallest and largest weights, zero included, of the edges that lie on the grid.
struct WeightRange {
    float lowest = 0;
    float highest = 0;
    float magnitude() const { return highest > -lowest ? highest : -lowest; }
};
WeightRange weightRange(const std::vector<Plane<float>>& weights);

/// A bound on how much one edge's cost can vary with its labels.
float largestPairCostRange(const Energy& energy);

}  // namespace tapcut
