// The order of an image's tokens. The image is cut into cells of 32 pixels, which follow each other row by
// row. Within a cell the tokens lie in Z order, so every 2x2 of them is four rows of a tensor, at every
// scale.
#pragma once

#include "core/nn/operators.h"

namespace tapcut::nn {

inline constexpr int kCellPixels = 32;

struct TokenGrid {
    int cellsAcross = 0;
    int cellsDown = 0;
    int side = 1;  ///< Tokens along a cell: 1, 2, 4 or 8.

    struct Place {
        int x;
        int y;
    };

    int width() const { return cellsAcross * side; }
    int height() const { return cellsDown * side; }
    int cells() const { return cellsAcross * cellsDown; }
    int tokens() const { return cells() * side * side; }
    TokenGrid withSide(int other) const { return {cellsAcross, cellsDown, other}; }

    Place placeOf(int token) const {
        const int cell = token / (side * side);
        const auto evenBits = [](int bits) { return (bits & 1) | (bits >> 1 & 2) | (bits >> 2 & 4); };
        const int within = token % (side * side);
        return {cell % cellsAcross * side + evenBits(within),
                cell / cellsAcross * side + evenBits(within >> 1)};
    }

    /// Squares of `size` tokens from the top left corner. With `pooled`, the queries are those of the grid of
    /// half the side.
    std::vector<Window> windows(int size, bool pooled) const;
};

}  // namespace tapcut::nn
