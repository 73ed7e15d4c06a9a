#include "core/features/colour/edge_features.h"

#include <algorithm>
#include <array>
#include <numbers>
#include <numeric>
#include <opencv2/core/hal/hal.hpp>
#include <opencv2/imgproc.hpp>

#include "core/base/parallel.h"
#include "core/infer/energy.h"

namespace tapcut {
namespace {

enum class Space { None, Bgr, Intensity, Chroma };

struct EdgeKind {
    const char* name;
    Space space;
    float sharpness;
};

constexpr std::array<EdgeKind, 5> kEdgeKinds = {{{"constant", Space::None, 0},
                                                 {"contrast", Space::Bgr, 1},
                                                 {"sharp-contrast", Space::Bgr, 8},
                                                 {"intensity", Space::Intensity, 1},
                                                 {"chroma", Space::Chroma, 1}}};
constexpr std::array<const char*, 4> kDirectionSuffixes = {".horizontal", ".vertical", ".diagonal",
                                                           ".diagonal"};

using PerDirection = std::array<float, 4>;

PerDirection weightsOfKind(const EdgeKind& kind, const std::vector<Term>& terms) {
    PerDirection weights{};
    for (const Term& term : terms) {
        for (int d = 0; d < 4; ++d) {
            if (term.feature != kind.name && term.feature != std::string(kind.name) + kDirectionSuffixes[d])
                continue;
            weights[d] += static_cast<float>(d < 2 ? term.weight : term.weight / std::numbers::sqrt2);
        }
    }
    return weights;
}

std::vector<cv::Mat1b> channelsOf(const cv::Mat3b& image, Space space) {
    cv::Mat3b converted;
    if (space != Space::Bgr) cv::cvtColor(image, converted, cv::COLOR_BGR2Lab);
    std::vector<cv::Mat1b> channels;
    cv::split(space == Space::Bgr ? image : converted, channels);
    if (space == Space::Intensity) return {channels[0]};
    if (space == Space::Chroma) return {channels[1], channels[2]};
    return channels;
}

/// Squared differences along one row's edges; 0 for those that leave the grid. Returns how many do not.
int squaredSteps(const std::vector<cv::Mat1b>& channels, int y, int direction, std::vector<int>& squares) {
    const Offset step = kDirections[direction];
    squares.assign(channels[0].cols, 0);
    if (y + step.dy >= channels[0].rows) return 0;
    const int first = std::max(-step.dx, 0);
    const int last = channels[0].cols - std::max(step.dx, 0);
    int* __restrict out = squares.data();
    for (const cv::Mat1b& channel : channels) {
        const uint8_t* own = channel[y];
        const uint8_t* other = channel[y + step.dy];
        for (int x = first; x < last; ++x) {
            const auto difference = static_cast<int16_t>(own[x] - other[x + step.dx]);
            out[x] += static_cast<uint16_t>(difference * difference);
        }
    }
    return last - first;
}

float contrastScale(const std::vector<cv::Mat1b>& channels) {
    std::vector<cv::Vec2d> rows(channels[0].rows);
    parallelFor(channels[0].rows, [&](int y) {
        std::vector<int> squares;
        for (int d = 0; d < 4; ++d) {
            rows[y][0] += squaredSteps(channels, y, d, squares);
            rows[y][1] += static_cast<double>(std::accumulate(squares.begin(), squares.end(), int64_t{0}));
        }
    });
    const cv::Vec2d total = std::accumulate(rows.begin(), rows.end(), cv::Vec2d());
    return total[1] == 0 ? 0 : static_cast<float>(total[0] / (2 * total[1]));
}

void addContrasts(const cv::Mat3b& image, Space space, const std::vector<Term>& terms,
                  std::vector<Plane<float>>& weights) {
    std::vector<std::pair<float, PerDirection>> used;
    for (const EdgeKind& kind : kEdgeKinds) {
        const PerDirection scales = weightsOfKind(kind, terms);
        if (kind.space == space && scales != PerDirection{}) used.emplace_back(kind.sharpness, scales);
    }
    if (used.empty()) return;
    const std::vector<cv::Mat1b> channels = channelsOf(image, space);
    const float scale = contrastScale(channels);
    parallelFor(image.rows, [&](int y) {
        std::vector<int> squares;
        std::vector<float> values(image.cols);
        for (int d = 0; d < 4; ++d) {
            squaredSteps(channels, y, d, squares);
            for (const auto& [sharpness, scales] : used) {
                const float rate = -scale * sharpness;
                std::ranges::transform(squares, values.begin(), [rate](int square) {
                    const float power = rate * static_cast<float>(square);
                    return power > -30 ? power : -30;  // Denormal weights would slow every solver.
                });
                cv::hal::exp32f(values.data(), values.data(), image.cols);
                std::transform(values.begin(), values.end(), weights[d].row(y), weights[d].row(y),
                               [factor = scales[d]](float value, float sum) { return sum + factor * value; });
            }
        }
    });
}

}  // namespace

bool isEdgeFeature(const std::string& name) {
    return std::ranges::any_of(kEdgeKinds, [&](const EdgeKind& kind) {
        return weightsOfKind(kind, {{name, 1}}) != PerDirection{};
    });
}

std::vector<Plane<float>> edgeWeights(const cv::Mat3b& image, const std::vector<Term>& terms) {
    const PerDirection constant = weightsOfKind(kEdgeKinds[0], terms);
    std::vector<Plane<float>> weights(4);
    parallelFor(4, [&](int d) { weights[d] = Plane<float>(image.cols, image.rows, constant[d]); });
    for (const Space space : {Space::Bgr, Space::Intensity, Space::Chroma})
        addContrasts(image, space, terms, weights);
    return weights;
}

}  // namespace tapcut
