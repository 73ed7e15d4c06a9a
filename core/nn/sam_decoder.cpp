#include "core/nn/sam_decoder.h"

#include <algorithm>
#include <cmath>

namespace tapcut::nn {
namespace {

constexpr int kWidth = SamEmbedding::kWidths[0];
constexpr int kHeads = 8;
constexpr int kIouToken = 1;
constexpr int kFirstMaskToken = 2;
constexpr float kTokenEpsilon = 1e-5F;
constexpr float kPixelEpsilon = 1e-6F;
constexpr size_t kRememberedGrids = 8;

std::vector<float> copyOf(const LayerSource& source, const std::string& name, const Shape& shape) {
    const float* values = source.find(name, shape);
    return {values, values + shape[0] * shape[1]};
}

/// A 2x2 convolution with a step of 2, for rows that hold the four pixels one after another.
Linear reducer(const LayerSource& source, const std::string& name, int inputs, int outputs) {
    const Matrix convolution = source.matrix(name, {outputs, inputs, 2, 2});
    OwnedMatrix matrix = stacked({convolution});
    for (int i = 0; i < 4 * inputs * outputs; ++i)
        matrix.weights[i / (4 * inputs) * 4 * inputs + i % 4 * inputs + i / 4 % inputs] =
            convolution.weights[i];
    return source.pack(matrix.view());
}

/// The transposed convolution, which gives such rows.
Linear enlarger(const LayerSource& source, const std::string& name, int inputs, int outputs) {
    const float* weights = source.find(name + ".weight", {inputs, outputs, 2, 2});
    const float* biases = source.find(name + ".bias", {outputs});
    OwnedMatrix matrix{inputs, std::vector<float>(4 * outputs * inputs), {}};
    for (int i = 0; i < 4 * inputs * outputs; ++i)
        matrix.weights[(i % 4 * outputs + i / 4 % outputs) * inputs + i / (4 * outputs)] = weights[i];
    for (int pixel = 0; pixel < 4; ++pixel)
        matrix.biases.insert(matrix.biases.end(), biases, biases + outputs);
    return source.pack(matrix.view());
}

}  // namespace

SamDecoder::Projections SamDecoder::makeProjections(const LayerSource& askers, const LayerSource& others,
                                                    const std::string& name, const std::string& norm,
                                                    int inner) {
    return {askers.linear(name + ".q_proj", kWidth, inner), others.linear(name + ".k_proj", kWidth, inner),
            others.linear(name + ".v_proj", kWidth, inner), askers.linear(name + ".o_proj", inner, kWidth),
            askers.norm(norm, kWidth, kTokenEpsilon)};
}

SamDecoder::SamDecoder(const Operators& operators, const Weights& weights, Precision precision)
    : operators_(operators) {
    const LayerSource prompts{operators, weights, "prompt_encoder."};
    frequencies_ = copyOf(prompts, "shared_embedding.positional_embedding", {2, kWidth / 2});
    pointKinds_ = copyOf(prompts, "point_embed.weight", {4, kWidth});
    closingToken_ = copyOf(prompts, "not_a_point_embed.weight", {1, kWidth});
    noMask_ = operators.upload(1, kWidth, prompts.find("no_mask_embed.weight", {1, kWidth}));
    const LayerSource mask = prompts / "mask_embed";
    maskEncoder_ = {reducer(mask, "conv1", 1, 4),
                    mask.norm("layer_norm1", 4, kPixelEpsilon),
                    Activation::Gelu,
                    reducer(mask, "conv2", 4, 16),
                    mask.norm("layer_norm2", 16, kPixelEpsilon),
                    Activation::Gelu,
                    mask.pack(mask.matrix("conv3", {kWidth, 16, 1, 1}))};

    const LayerSource tokens{operators, weights, "mask_decoder.", Precision::Float, true};
    const LayerSource image{operators, weights, "mask_decoder.", precision};
    for (const auto& [name, count] :
         {std::pair("obj_score_token", 1), {"iou_token", 1}, {"mask_tokens", SamAnswer::kMasks}}) {
        const std::vector<float> own = copyOf(tokens / name, "weight", {count, kWidth});
        outputTokens_.insert(outputTokens_.end(), own.begin(), own.end());
    }
    for (size_t index = 0; index < layers_.size(); ++index) {
        const std::string name = "transformer.layers." + std::to_string(index);
        const LayerSource few = tokens / name;
        const LayerSource many = image / name;
        layers_[index] = {makeProjections(few, few, "self_attn", "layer_norm1", kWidth),
                          makeProjections(few, many, "cross_attn_token_to_image", "layer_norm2", kWidth / 2),
                          LayerSource{operators, weights, few.prefix, precision, true}.perceptron(
                              "mlp", {kWidth, 8 * kWidth, kWidth}, Activation::Relu),
                          few.norm("layer_norm3", kWidth, kTokenEpsilon),
                          makeProjections(many, few, "cross_attn_image_to_token", "layer_norm4", kWidth / 2)};
    }
    lastAttention_ = makeProjections(tokens / "transformer", image / "transformer",
                                     "final_attn_token_to_image", "layer_norm_final_attn", kWidth / 2);
    enlargers_ = {enlarger(image, "upscale_conv1", kWidth, kWidth / 4),
                  enlarger(image, "upscale_conv2", kWidth / 4, kWidth / 8)};
    enlargerNorm_ = image.norm("upscale_layer_norm", kWidth / 4, kPixelEpsilon);
    for (int index = 0; index < SamAnswer::kMasks; ++index)
        maskHeads_[index] = tokens.perceptron("output_hypernetworks_mlps." + std::to_string(index),
                                              {kWidth, kWidth, kWidth, kWidth / 8}, Activation::Relu);
    iouHead_ = tokens.perceptron("iou_prediction_head", {kWidth, kWidth, kWidth, SamAnswer::kMasks},
                                 Activation::Relu);
}

void SamDecoder::encodePosition(float x, float y, float* out) const {
    constexpr float kTurn = 6.28318531F;
    for (int i = 0; i < kWidth / 2; ++i) {
        const float angle =
            kTurn * ((2 * x - 1) * frequencies_[i] + (2 * y - 1) * frequencies_[kWidth / 2 + i]);
        out[i] = std::sin(angle);
        out[kWidth / 2 + i] = std::cos(angle);
    }
}

Tensor SamDecoder::positionsOf(const TokenGrid& grid) const {
    const std::lock_guard lock(mutex_);
    for (const auto& [known, positions] : positions_) {
        if (known.width() == grid.width() && known.height() == grid.height()) return positions;
    }
    std::vector<float> positions(static_cast<size_t>(grid.tokens()) * kWidth);
    for (int token = 0; token < grid.tokens(); ++token) {
        const TokenGrid::Place place = grid.placeOf(token);
        encodePosition((static_cast<float>(place.x) + 0.5F) / static_cast<float>(grid.width()),
                       (static_cast<float>(place.y) + 0.5F) / static_cast<float>(grid.height()),
                       &positions[token * kWidth]);
    }
    if (positions_.size() == kRememberedGrids) positions_.erase(positions_.begin());
    return positions_.emplace_back(grid, operators_.upload(grid.tokens(), kWidth, positions.data())).second;
}

Tensor SamDecoder::tokensOf(const SamQuestion& question) const {
    std::vector<float> tokens = outputTokens_;
    for (const SamPoint& point : question.points) {
        tokens.resize(tokens.size() + kWidth);
        float* own = &tokens[tokens.size() - kWidth];
        encodePosition(point.x, point.y, own);
        for (int i = 0; i < kWidth; ++i) own[i] += pointKinds_[static_cast<int>(point.kind) * kWidth + i];
    }
    tokens.insert(tokens.end(), closingToken_.begin(), closingToken_.end());
    return operators_.upload(static_cast<int>(tokens.size() / kWidth), kWidth, tokens.data());
}

Tensor SamDecoder::imageWithMask(const SamEmbedding& image, const std::vector<float>& mask) const {
    if (mask.empty()) return operators_.apply(image.levels[0], {Add{noMask_}});
    const TokenGrid fine = image.grid.withSide(8);
    std::vector<float> ordered(mask.size());
    for (int token = 0; token < fine.tokens(); ++token) {
        const TokenGrid::Place place = fine.placeOf(token);
        ordered[token] = mask[place.y * fine.width() + place.x];
    }
    return operators_.apply(operators_.upload(image.grid.tokens(), 16, ordered.data()),
                            maskEncoder_ + Steps{Add{image.levels[0]}});
}

Tensor SamDecoder::placed(const Side& side, const Linear& projection) const {
    return operators_.apply(
        side.values, side.positions.empty() ? Steps{projection} : Steps{Add{side.positions}, projection});
}

void SamDecoder::prepare(SamEmbedding& image) const {
    const Side pixels{imageWithMask(image, {}), positionsOf(image.grid)};
    const Layer& first = layers_[0];
    image.projected = {placed(pixels, first.imageFromTokens.query), placed(pixels, first.tokensFromImage.key),
                       operators_.apply(pixels.values, {first.tokensFromImage.value})};
}

Tensor SamDecoder::attend(const Projections& projections, const Side& askers, const Side& others,
                          bool shortcut) const {
    const bool known = !others.projected[1].empty();
    Attention attention;
    attention.queries = askers.projected[0].empty() ? placed(askers, projections.query) : askers.projected[0];
    attention.keys = known ? others.projected[1] : placed(others, projections.key);
    attention.values = known ? others.projected[2] : operators_.apply(others.values, {projections.value});
    attention.heads = kHeads;
    return operators_.apply(operators_.attend(attention),
                            shortcut ? Steps{projections.output, Add{askers.values}, projections.norm}
                                     : Steps{projections.output, projections.norm});
}

SamAnswer SamDecoder::answer(const SamEmbedding& image, const SamQuestion& question) const {
    const Tensor prompts = tokensOf(question);
    Side tokens{prompts, {}};
    Side pixels{imageWithMask(image, question.mask), positionsOf(image.grid)};
    if (question.mask.empty()) pixels.projected = image.projected;
    for (const Layer& layer : layers_) {
        tokens = {attend(layer.amongTokens, tokens, tokens, &layer != layers_.data()), prompts};
        tokens.values = attend(layer.tokensFromImage, tokens, pixels);
        tokens.values = operators_.apply(tokens.values,
                                         layer.perceptron + Steps{Add{tokens.values}, layer.perceptronNorm});
        pixels = {attend(layer.imageFromTokens, pixels, tokens), pixels.positions};
    }
    tokens.values = attend(lastAttention_, tokens, pixels);

    const Tensor classifiers = operators_.allocate(SamAnswer::kMasks, kWidth / 8);
    for (int mask = 0; mask < SamAnswer::kMasks; ++mask)
        operators_.applyInto(classifiers.someRows(mask, 1), tokens.values.someRows(kFirstMaskToken + mask, 1),
                             maskHeads_[mask]);
    const std::vector<float> logOdds = operators_.download(operators_.apply(
        pixels.values, {enlargers_[0], Add{image.levels[1]}, enlargerNorm_, Activation::Gelu, enlargers_[1],
                        Add{image.levels[2]}, Activation::Gelu, Dot{classifiers}}));
    const std::vector<float> scores =
        operators_.download(operators_.apply(tokens.values.someRows(kIouToken, 1), iouHead_));

    const TokenGrid fine = image.grid.withSide(8);
    SamAnswer result;
    for (int mask = 0; mask < SamAnswer::kMasks; ++mask) {
        result.logOdds[mask].resize(fine.tokens());
        result.expectedIou[mask] = 1 / (1 + std::exp(-scores[mask]));
    }
    for (int token = 0; token < fine.tokens(); ++token) {
        const TokenGrid::Place place = fine.placeOf(token);
        for (int mask = 0; mask < SamAnswer::kMasks; ++mask)
            result.logOdds[mask][place.y * fine.width() + place.x] =
                logOdds[token * SamAnswer::kMasks + mask];
    }
    return result;
}

}  // namespace tapcut::nn
