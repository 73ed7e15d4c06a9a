// Exact minimum cuts of a two-label grid energy.
#pragma once

#include <memory>

#include "core/infer/energy.h"

namespace tapcut {

/// Runs Boykov and Kolmogorov's max-flow (2004) on as little of the grid as proves the answer.
///
/// Pixels outside the graph take the label that their bias prefers. Leaving their edges out can only
/// lower the minimum, so once none of those edges is cut the labelling is optimal for the whole grid;
/// until then the graph grows where one is. A later solve of the same size starts from this one's flow
/// (Kohli and Torr, 2005), whichever biases and weights have changed.
class GridCut {
public:
    GridCut();
    ~GridCut();
    GridCut(GridCut&&) noexcept;
    GridCut& operator=(GridCut&&) noexcept;

    /// The minimiser with the fewest object pixels, as 0 and 1. Throws if a weight is negative.
    Plane<uint8_t> solve(const BinaryEnergy& energy);

    /// Drops the flow but keeps the memory: quicker than reuse when the next energy is unrelated.
    void forget();

    /// How many pixels the graph holds.
    int nodeCount() const;

private:
    class Flow;
    std::unique_ptr<Flow> flow_;
};

}  // namespace tapcut
