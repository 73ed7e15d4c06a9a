#include "core/features/pretrained/sam.h"

#include <numeric>
#include <opencv2/imgproc.hpp>

#include "core/base/error.h"
#include "core/nn/cpu/cpu_operators.h"

namespace tapcut {
namespace {

constexpr size_t kEmbeddingBytesInMemory = 128 << 20;  // About a dozen.
constexpr int kEncoderRevision = 1;                    // Raise it when the encoder's numbers change.
constexpr int kValuesPerToken =
    std::accumulate(nn::SamEmbedding::kWidths.begin(), nn::SamEmbedding::kWidths.end(), 0);

nn::TokenGrid gridOf(const Sight& sight) {
    return {sight.side / nn::kCellPixels, sight.side / nn::kCellPixels, 2};
}

cv::Mat3b pictureOf(const Image& image, const Sight& sight) {
    // Each axis may shrink or grow by itself.
    const cv::Size reduced(std::min(sight.frame.width, sight.side), std::min(sight.frame.height, sight.side));
    cv::Mat3b picture;
    cv::resize(image.sample(sight.frame, reduced), picture, {sight.side, sight.side});
    if (sight.mirrored) cv::flip(picture, picture, 1);
    return picture;
}

}  // namespace

Sam::Sam(const nn::Weights& weights, const nn::HieraShape& shape, std::string digest,
         std::shared_ptr<const Shelf> shelf, nn::Precision precision)
    : operators_(nn::cpuOperators()),
      digest_(std::move(digest)),
      precision_(precision),
      shelf_(std::move(shelf)),
      encoder_(operators_, weights, shape, precision),
      decoder_(operators_, weights, precision),
      store_(kEmbeddingBytesInMemory) {}

std::string Sam::keyOf(const Image& image, const Sight& sight) const {
    return text(image.id(), sight.frame, sight.side, " ", sight.mirrored, " ", digest_, " ",
                operators_.name(), " ", static_cast<int>(precision_), " ", kEncoderRevision);
}

std::string Sam::encode(const Image& image, const Sight& sight, Cancel cancel) const {
    const cv::Mat3b pixels = pictureOf(image, sight);
    const nn::Picture picture{pixels.data, pixels.cols, pixels.rows};
    const nn::SamEncoder::Stages stages = encoder_.stagesOf(picture, cancel);
    if (cancel.requested()) return {};
    std::string bytes;
    for (const nn::Tensor& level : encoder_.embed(picture, stages).levels) {
        const std::vector<float> values = operators_.download(level);
        if (!cv::checkRange(values, true, nullptr, -6e4, 6e4))
            throw Error("The network's weights give numbers that are out of range. Download them again.");
        cv::Mat halves;
        cv::Mat(values).convertTo(halves, CV_16F);
        bytes.append(halves.ptr<char>(), halves.total() * halves.elemSize());
    }
    return bytes;
}

Sam::Embedding Sam::embed(const Image& image, const Sight& sight, Cancel cancel) const {
    const std::string key = keyOf(image, sight);
    const auto compute = [&]() -> FeatureStore::Stored {
        const auto embedding = std::make_shared<nn::SamEmbedding>(nn::SamEmbedding{gridOf(sight)});
        const int tokens = embedding->grid.tokens();
        const size_t count = static_cast<size_t>(tokens) * kValuesPerToken;
        std::string bytes = shelf_ ? shelf_->take(key) : "";
        if (bytes.size() != 2 * count) {
            bytes = encode(image, sight, cancel);
            if (bytes.empty()) return {};
            if (shelf_) shelf_->put(key, bytes);
        }
        char* next = bytes.data();
        for (size_t level = 0; level < embedding->levels.size(); ++level) {
            const cv::Mat halves(tokens, nn::SamEmbedding::kWidths[level], CV_16F, next);
            cv::Mat1f values;
            halves.convertTo(values, CV_32F);
            embedding->levels[level] = operators_.upload(values.rows, values.cols, values[0]);
            next += 2 * halves.total();
        }
        decoder_.prepare(*embedding);
        return {embedding, (count + 3 * embedding->projected[0].size()) * sizeof(float)};
    };
    return std::static_pointer_cast<const nn::SamEmbedding>(store_.get(key, compute, cancel));
}

Sam::Embedding Sam::embeddingAtHand(const Image& image, const Sight& sight) const {
    return std::static_pointer_cast<const nn::SamEmbedding>(store_.peek(keyOf(image, sight)));
}

}  // namespace tapcut
