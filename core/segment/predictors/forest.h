// Boosted trees, stored complete so that a walk has no branches.
#pragma once

#include <string>

#include "core/features/plane_math.h"

namespace tapcut {

struct Forest {
    static constexpr int kDepth = 6;
    static constexpr int kLeaves = 1 << kDepth;
    static constexpr int kSplits = kLeaves - 1;

    int outputs = 1;  ///< Tree t adds to output t % outputs.

    /// kSplits for each tree, level by level. A value at or above the threshold goes right.
    std::vector<int> features;
    std::vector<float> thresholds;
    std::vector<float> leaves;  ///< kLeaves for each tree.

    /// The names of the planes that `features` count through.
    std::vector<std::string> inputs;

    int trees() const { return static_cast<int>(leaves.size()) / kLeaves; }

    /// One plane per output. The planes are continuous, of one size, and in the order of `inputs`.
    Planes apply(const Planes& planes) const;
};

}  // namespace tapcut
