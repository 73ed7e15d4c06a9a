#pragma once

#include <vector>

#include "core/features/plane_math.h"

namespace tapcut {

/// Splits samples in two across their principal axis, again and again (after Orchard and Bouman, 1991).
/// The cells adapt to the image's own colours, and no random start is needed.
class ColourTree {
public:
    /// Splits the cell of the largest spread until there are `cells`, or none has any spread.
    ColourTree(std::vector<Quad> samples, int cells);

    int cellOf(const Quad& value) const {
        int node = 0;
        while (nodes_[node].children != 0) {
            node =
                nodes_[node].children + ((nodes_[node].axis * value).sum() > nodes_[node].threshold ? 1 : 0);
        }
        return nodes_[node].cell;
    }

private:
    struct Node {
        Quad axis = Quad::Zero();
        float threshold = 0;
        int children = 0;  ///< The first of two; 0 for a leaf.
        int cell = 0;
    };

    std::vector<Node> nodes_;
};

}  // namespace tapcut
