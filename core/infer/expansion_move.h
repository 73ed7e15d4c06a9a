// One move of alpha-expansion: each pixel keeps its label or switches to alpha.
#pragma once

#include <algorithm>

#include "core/infer/energy.h"
#include "core/infer/grid_cut.h"

namespace tapcut {

/// The pixels from (left, top) up to, and without, (right, bottom).
struct Window {
    int left = 0;
    int top = 0;
    int right = 0;
    int bottom = 0;

    bool empty() const { return left >= right || top >= bottom; }
    Window grown(int margin) const { return {left - margin, top - margin, right + margin, bottom + margin}; }

    Window operator&(const Window& other) const {
        return {std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
                std::min(bottom, other.bottom)};
    }

    Window operator|(const Window& other) const {
        if (empty() || other.empty()) return empty() ? other : *this;
        return {std::min(left, other.left), std::min(top, other.top), std::max(right, other.right),
                std::max(bottom, other.bottom)};
    }
};

inline Window wholeGrid(const Energy& energy) {
    return {0, 0, energy.width(), energy.height()};
}

/// Calls visit(edge's pixel, direction, own label, neighbour's label) for each edge that ends at (x, y).
template <class Visit>
void forEachEdgeAt(const Energy& energy, const Plane<Label>& labels, int x, int y, Visit visit) {
    for (int d = 0; d < energy.directions(); ++d) {
        const auto [dx, dy] = kDirections[d];
        const auto index = [&](int column, int row) {
            return static_cast<size_t>(row) * labels.width() + column;
        };
        if (labels.contains(x + dx, y + dy)) visit(index(x, y), d, labels(x, y), labels(x + dx, y + dy));
        if (labels.contains(x - dx, y - dy))
            visit(index(x - dx, y - dy), d, labels(x - dx, y - dy), labels(x, y));
    }
}

class ExpansionMove {
public:
    /// Finds the best switches within the window. It reads labels up to one pixel outside.
    void plan(const Energy& energy, const Plane<Label>& labels, int alpha, Window window);

    bool empty() const { return switches_.empty(); }

    /// Makes the switches if they lower the energy of `labels`, which may have changed since the plan.
    /// Returns the bounds of what it changed.
    Window apply(const Energy& energy, Plane<Label>& labels);

private:
    struct Switch {
        int x;
        int y;
        Label before;
    };

    GridCut cut_;
    Label alpha_ = 0;
    std::vector<Switch> switches_;
};

}  // namespace tapcut
