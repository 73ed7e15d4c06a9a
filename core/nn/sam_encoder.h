// SAM 2.1's image encoder (Ravi et al., 2024): Hiera (Ryali et al., 2023) and a feature pyramid.
#pragma once

#include <array>
#include <cstdint>

#include "core/base/cancel.h"
#include "core/nn/token_grid.h"
#include "core/nn/weights.h"

namespace tapcut::nn {

/// What differs between the published sizes. The defaults are those of the tiny one.
struct HieraShape {
    std::array<int, 4> blocks = {1, 2, 7, 2};
    std::array<int, 4> widths = {96, 192, 384, 768};
    std::array<int, 4> heads = {1, 2, 4, 8};
    std::array<int, 4> windows = {8, 4, 14, 7};
    std::vector<int> globalBlocks = {5, 7, 9};
    std::array<int, 2> positionGrid = {7, 7};  ///< Down and across.
};

/// Blue, green and red bytes without gaps. Both sides are multiples of kCellPixels.
struct Picture {
    const uint8_t* pixels;
    int width;
    int height;
};

/// All that the decoder needs of an image. Each tensor has a row for every 16x16 pixels.
struct SamEmbedding {
    static constexpr std::array<int, 3> kWidths = {256, 4 * 64, 16 * 32};

    TokenGrid grid;
    std::array<Tensor, 3> levels;  ///< From the coarsest. The finer ones hold 2x2 and 4x4 tokens in each row.
    std::array<Tensor, 3> projected;  ///< By SamDecoder::prepare; may be empty.
};

class SamEncoder {
public:
    using Stages = std::array<Tensor, 4>;

    SamEncoder(const Operators& operators, const Weights& weights, const HieraShape& shape,
               Precision precision);

    /// The outputs of Hiera's stages, from the finest. After a cancellation they are worthless.
    Stages stagesOf(Picture picture, Cancel cancel = {}) const;
    SamEmbedding embed(Picture picture, const Stages& stages) const;

private:
    struct Block {
        int stage;
        bool pools;
        int window;  ///< 0 for the whole image.
        int heads;
        int width;
        Steps before;  ///< To the queries, keys and values, and to the shortcut if it pools.
        Tensor padding;
        Linear mix;
        Steps perceptron;

        int side() const { return 8 >> (pools ? stage - 1 : stage); }
        bool staysInCells() const { return window > 0 && side() % window == 0; }
    };

    static Block makeBlock(const LayerSource& source, const HieraShape& shape, int stage, bool pools,
                           bool global);
    void run(const Block& block, const TokenGrid& grid, const Tensor& input, const Tensor& output) const;
    Tensor patchesOf(Picture picture, const TokenGrid& grid, int first, int count) const;
    Tensor positionsOf(const TokenGrid& grid, int first, int count) const;

    const Operators& operators_;
    HieraShape shape_;
    Linear patches_;
    std::vector<float> coarsePositions_;  ///< Both with a row of channels for each place.
    std::vector<float> windowPositions_;
    std::vector<Block> blocks_;
    std::array<Linear, 4> neck_;
};

}  // namespace tapcut::nn
