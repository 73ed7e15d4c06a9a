// SAM 2.1's prompt encoder and mask decoder (Kirillov et al., 2023; Ravi et al., 2024).
#pragma once

#include <mutex>

#include "core/nn/sam_encoder.h"

namespace tapcut::nn {

struct SamPoint {
    enum class Kind { Background, Object, TopLeft, BottomRight };

    Kind kind;
    float x;  ///< Both from 0 to 1 across the picture.
    float y;
};

/// Planes have a value for every 4x4 pixels of the picture, row by row.
struct SamQuestion {
    std::vector<SamPoint> points;
    std::vector<float> mask;  ///< Log odds of an earlier answer; may be empty.
};

/// The first mask is for a question that leaves no doubt. The others are three readings of one that does.
struct SamAnswer {
    static constexpr int kMasks = 4;

    std::array<std::vector<float>, kMasks> logOdds;
    std::array<float, kMasks> expectedIou;
};

class SamDecoder {
public:
    SamDecoder(const Operators& operators, const Weights& weights, Precision precision);

    /// Does once the work that all questions without a mask share.
    void prepare(SamEmbedding& image) const;

    SamAnswer answer(const SamEmbedding& image, const SamQuestion& question) const;

private:
    struct Projections {
        Linear query;
        Linear key;
        Linear value;
        Linear output;
        Norm norm;
    };
    struct Layer {
        Projections amongTokens;
        Projections tokensFromImage;
        Steps perceptron;
        Norm perceptronNorm;
        Projections imageFromTokens;
    };
    /// Rows, and what tells them apart by place.
    struct Side {
        Tensor values;
        Tensor positions;
        std::array<Tensor, 3> projected;  ///< Its queries, keys and values, where they are known.
    };

    static Projections makeProjections(const LayerSource& askers, const LayerSource& others,
                                       const std::string& name, const std::string& norm, int inner);
    void encodePosition(float x, float y, float* out) const;
    Tensor positionsOf(const TokenGrid& grid) const;
    Tensor tokensOf(const SamQuestion& question) const;
    Tensor imageWithMask(const SamEmbedding& image, const std::vector<float>& mask) const;
    Tensor placed(const Side& side, const Linear& projection) const;
    Tensor attend(const Projections& projections, const Side& askers, const Side& others,
                  bool shortcut = true) const;

    const Operators& operators_;
    std::vector<float> frequencies_;
    std::vector<float> outputTokens_;
    std::vector<float> pointKinds_;
    std::vector<float> closingToken_;
    Tensor noMask_;
    Steps maskEncoder_;
    std::array<Layer, 2> layers_;
    Projections lastAttention_;
    std::array<Linear, 2> enlargers_;
    Norm enlargerNorm_;
    std::array<Steps, SamAnswer::kMasks> maskHeads_;
    Steps iouHead_;

    mutable std::mutex mutex_;
    mutable std::vector<std::pair<TokenGrid, Tensor>> positions_;
};

}  // namespace tapcut::nn
