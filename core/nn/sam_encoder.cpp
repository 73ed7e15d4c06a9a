#include "core/nn/sam_encoder.h"

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"

namespace tapcut::nn {
namespace {

constexpr float kHieraEpsilon = 1e-6F;
constexpr int kPatchSide = 7;
constexpr int kPatchStep = 4;
constexpr int kPatchValues = 3 * kPatchSide * kPatchSide;
constexpr int kPaddedPatchValues = 160;  // oneDNN is fastest on whole vectors.

std::vector<float> transposed(const float* values, int rows, int columns) {
    std::vector<float> result(static_cast<size_t>(rows) * columns);
    for (int i = 0; i < rows * columns; ++i) result[i % columns * rows + i / columns] = values[i];
    return result;
}

/// The convolution's weights in the order of a patch's bytes.
OwnedMatrix patchMatrix(const Matrix& convolution) {
    OwnedMatrix result{kPaddedPatchValues,
                       std::vector<float>(convolution.outputs * kPaddedPatchValues),
                       {convolution.biases, convolution.biases + convolution.outputs}};
    for (int output = 0; output < convolution.outputs; ++output) {
        for (int i = 0; i < kPatchValues; ++i)
            result.weights[output * kPaddedPatchValues + i] =
                convolution.weights[output * kPatchValues + (2 - i % 3) * (kPatchValues / 3) + i / 3];
    }
    return result;
}

struct Tap {
    int index;
    float weight;
};

/// Bicubic interpolation as PyTorch does it.
std::array<Tap, 4> cubicTaps(int position, int size, int knots) {
    const float at =
        (static_cast<float>(position) + 0.5F) * static_cast<float>(knots) / static_cast<float>(size) - 0.5F;
    std::array<Tap, 4> taps{};
    int knot = static_cast<int>(std::floor(at)) - 1;
    for (Tap& tap : taps) {
        const float d = std::abs(at - static_cast<float>(knot));
        tap = {std::clamp(knot++, 0, knots - 1),
               d <= 1 ? (1.25F * d - 2.25F) * d * d + 1 : -0.75F * (((d - 5) * d + 8) * d - 4)};
    }
    return taps;
}

}  // namespace

SamEncoder::Block SamEncoder::makeBlock(const LayerSource& source, const HieraShape& shape, int stage,
                                        bool pools, bool global) {
    const int from = pools ? stage - 1 : stage;
    const int inputs = shape.widths[from];
    const int width = shape.widths[stage];
    const Matrix projections = source.matrix("attn.qkv", {3 * width, inputs});
    return {stage,
            pools,
            global ? 0 : shape.windows[from],
            shape.heads[stage],
            width,
            {source.norm("layer_norm1", inputs, kHieraEpsilon),
             pools ? source.pack(stacked({projections, source.matrix("proj", {width, inputs})}).view())
                   : source.pack(projections)},
            // Windows are padded with zeros after the norm, which leaves the biases.
            source.operators.upload(1, 3 * width, projections.biases),
            source.linear("attn.proj", width, width),
            Steps{source.norm("layer_norm2", width, kHieraEpsilon)} +
                source.perceptron("mlp", {width, 4 * width, width}, Activation::Gelu)};
}

SamEncoder::SamEncoder(const Operators& operators, const Weights& weights, const HieraShape& shape,
                       Precision precision)
    : operators_(operators), shape_(shape) {
    const LayerSource exact{operators, weights, ""};
    const LayerSource backbone{operators, weights, "vision_encoder.backbone.", precision};
    const int width = shape.widths[0];
    const auto [down, across] = shape.positionGrid;
    const int window = shape.windows[0];
    patches_ = exact.pack(
        patchMatrix(backbone.matrix("patch_embed.projection", {width, 3, kPatchSide, kPatchSide})).view());
    coarsePositions_ = transposed(backbone.find("pos_embed", {1, width, down, across}), width, down * across);
    windowPositions_ =
        transposed(backbone.find("pos_embed_window", {1, width, window, window}), width, window * window);

    std::vector<int> stages;
    for (int stage = 0; stage < 4; ++stage) stages.insert(stages.end(), shape.blocks[stage], stage);
    blocks_.resize(stages.size());
    // The last blocks hold most of the weights, so they are begun first.
    std::atomic<int> left = static_cast<int>(stages.size());
    parallelFor(left, [&](int) {
        const int index = --left;
        blocks_[index] =
            makeBlock(backbone / ("blocks." + std::to_string(index)), shape, stages[index],
                      index > 0 && stages[index] != stages[index - 1],
                      std::count(shape.globalBlocks.begin(), shape.globalBlocks.end(), index) > 0);
    });

    const int hidden = SamEmbedding::kWidths[0];
    for (int stage = 0; stage < 4; ++stage) {
        const Matrix lateral = exact.matrix("vision_encoder.neck.convs." + std::to_string(3 - stage),
                                            {hidden, shape.widths[stage], 1, 1});
        // The decoder narrows the two fine levels at once, so their wide form is never made.
        OwnedMatrix matrix =
            stage < 2 ? composed(lateral, exact.matrix("mask_decoder.conv_s" + std::to_string(stage),
                                                       {32 << stage, hidden, 1, 1}))
                      : stacked({lateral});
        const float* noMemory = exact.find("no_memory_embedding", {1, 1, hidden});
        for (int i = 0; stage == 2 && i < hidden; ++i) matrix.biases[i] += noMemory[i];
        neck_[stage] = exact.pack(matrix.view());
    }
}

Tensor SamEncoder::patchesOf(Picture picture, const TokenGrid& grid, int first, int count) const {
    // ImageNet's, for blue, green and red.
    constexpr std::array<float, 3> kMean = {0.406F * 255, 0.456F * 255, 0.485F * 255};
    constexpr std::array<float, 3> kScale = {1 / (0.225F * 255), 1 / (0.224F * 255), 1 / (0.229F * 255)};
    std::vector<float> patches(static_cast<size_t>(count) * kPaddedPatchValues);
    for (int token = 0; token < count; ++token) {
        const TokenGrid::Place place = grid.placeOf(first + token);
        const int left = place.x * kPatchStep - kPatchSide / 2;
        const int top = place.y * kPatchStep - kPatchSide / 2;
        // A patch can leave the picture only at the top and on the left.
        for (int y = std::max(-top, 0); y < kPatchSide; ++y) {
            for (int x = std::max(-left, 0); x < kPatchSide; ++x) {
                const uint8_t* from =
                    picture.pixels + 3 * (static_cast<ptrdiff_t>(top + y) * picture.width + left + x);
                float* to = &patches[token * kPaddedPatchValues + 3 * (y * kPatchSide + x)];
                for (int channel = 0; channel < 3; ++channel)
                    to[channel] = (static_cast<float>(from[channel]) - kMean[channel]) * kScale[channel];
            }
        }
    }
    return operators_.upload(count, kPaddedPatchValues, patches.data());
}

Tensor SamEncoder::positionsOf(const TokenGrid& grid, int first, int count) const {
    const int width = shape_.widths[0];
    const int window = shape_.windows[0];
    const int down = shape_.positionGrid[0];
    const int across = shape_.positionGrid[1];
    std::vector<float> positions(static_cast<size_t>(count) * width);
    for (int token = 0; token < count; ++token) {
        const TokenGrid::Place place = grid.placeOf(first + token);
        float* __restrict to = &positions[token * width];
        std::copy_n(&windowPositions_[(place.y % window * window + place.x % window) * width], width, to);
        const std::array<Tap, 4> columns = cubicTaps(place.x, grid.width(), across);
        for (const Tap row : cubicTaps(place.y, grid.height(), down)) {
            const auto knot = [&](int tap) {
                return &coarsePositions_[(row.index * across + columns[tap].index) * width];
            };
            for (int i = 0; i < width; ++i)
                to[i] += row.weight * (columns[0].weight * knot(0)[i] + columns[1].weight * knot(1)[i] +
                                       columns[2].weight * knot(2)[i] + columns[3].weight * knot(3)[i]);
        }
    }
    return operators_.upload(count, width, positions.data());
}

void SamEncoder::run(const Block& block, const TokenGrid& grid, const Tensor& input,
                     const Tensor& output) const {
    const int width = block.width;
    const Tensor projected = operators_.apply(input, block.before);
    const auto part = [&](int index) { return projected.columns(index * width, width); };
    const std::vector<Window> windows = block.window > 0
                                            ? grid.withSide(block.side()).windows(block.window, block.pools)
                                            : std::vector<Window>();
    const Tensor attended =
        operators_.attend({block.pools ? operators_.pool(part(0)) : part(0), part(1), part(2), block.heads,
                           block.window > 0 ? &windows : nullptr, block.padding.columns(width, width),
                           block.padding.columns(2 * width, width)});
    const Tensor mixed =
        operators_.apply(attended, {block.mix, Add{block.pools ? operators_.pool(part(3)) : input}});
    operators_.applyInto(output, mixed, block.perceptron + Steps{Add{mixed}});
}

SamEncoder::Stages SamEncoder::stagesOf(Picture picture, Cancel cancel) const {
    const TokenGrid grid{picture.width / kCellPixels, picture.height / kCellPixels, kCellPixels / kPatchStep};
    const auto perCell = [](int stage) { return 64 >> 2 * stage; };
    Stages stages;
    for (int stage = 0; stage < 4; ++stage)
        stages[stage] = operators_.allocate(grid.cells() * perCell(stage), shape_.widths[stage]);
    // Each block leaves its result in its stage's tensor, where the next one finds it.
    const auto runOnCells = [&](const Block& block, const TokenGrid& cells, int first) {
        const auto rowsOf = [&](int stage) {
            return stages[stage].someRows(first * perCell(stage), cells.cells() * perCell(stage));
        };
        if (!cancel.requested())
            run(block, cells, rowsOf(block.pools ? block.stage - 1 : block.stage), rowsOf(block.stage));
    };
    // The first blocks, which have the most tokens, never look beyond a cell, so a few cells go through them
    // all.
    const auto wide = std::find_if_not(blocks_.begin(), blocks_.end(), std::mem_fn(&Block::staysInCells));
    operators_.inPieces(grid.cells(), perCell(1) * 2, [&](int first, int count) {
        if (cancel.requested()) return;
        const int token = first * perCell(0);
        const int tokens = count * perCell(0);
        operators_.applyInto(stages[0].someRows(token, tokens), patchesOf(picture, grid, token, tokens),
                             {patches_, Add{positionsOf(grid, token, tokens)}});
        std::for_each(blocks_.begin(), wide, [&](const Block& block) {
            runOnCells(block, {count, 1}, first);
        });
    });
    std::for_each(wide, blocks_.end(), [&](const Block& block) { runOnCells(block, grid, 0); });
    return stages;
}

SamEmbedding SamEncoder::embed(Picture picture, const Stages& stages) const {
    const Tensor coarsest = operators_.apply(stages[3], {neck_[3]});
    const auto [coarse, middle, fine] = SamEmbedding::kWidths;
    return {{picture.width / kCellPixels, picture.height / kCellPixels, 2},
            {operators_.apply(stages[2].reshaped(4 * stages[2].width), {neck_[2], Add{coarsest}})
                 .reshaped(coarse),
             operators_.apply(stages[1], {neck_[1]}).reshaped(middle),
             operators_.apply(stages[0], {neck_[0]}).reshaped(fine)}};
}

}  // namespace tapcut::nn
