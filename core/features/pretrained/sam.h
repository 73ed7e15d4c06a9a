#pragma once

#include "core/features/feature_store.h"
#include "core/image/image.h"
#include "core/nn/sam_decoder.h"

namespace tapcut {

/// A part of an image as the network is shown it: stretched to a square.
struct Sight {
    cv::Rect frame;
    int side = 0;  ///< A multiple of 32.
    bool mirrored = false;

    /// Of the network's masks.
    cv::Size maskSize() const { return {side / 4, side / 4}; }
    bool operator==(const Sight&) const = default;
};

/// SAM 2.1 with its weights, and the embeddings that it has made. Safe to share between threads.
class Sam {
public:
    using Embedding = std::shared_ptr<const nn::SamEmbedding>;

    /// `digest` tells these weights from any others. `shelf` may be null.
    Sam(const nn::Weights& weights, const nn::HieraShape& shape, std::string digest,
        std::shared_ptr<const Shelf> shelf, nn::Precision precision = nn::Precision::Integer);

    const std::string& digest() const { return digest_; }

    /// The same numbers whether they come from memory, the shelf or the encoder. Null after a cancellation.
    Embedding embed(const Image& image, const Sight& sight, Cancel cancel = {}) const;
    /// Null if that would take time.
    Embedding embeddingAtHand(const Image& image, const Sight& sight) const;

    const nn::SamDecoder& decoder() const { return decoder_; }

private:
    std::string keyOf(const Image& image, const Sight& sight) const;
    /// As 16-bit floats.
    std::string encode(const Image& image, const Sight& sight, Cancel cancel) const;

    const nn::Operators& operators_;
    std::string digest_;
    nn::Precision precision_;
    std::shared_ptr<const Shelf> shelf_;
    nn::SamEncoder encoder_;
    nn::SamDecoder decoder_;
    mutable FeatureStore store_;
};

}  // namespace tapcut
