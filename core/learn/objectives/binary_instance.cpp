#include "core/learn/objectives/binary_instance.h"

#include <algorithm>
#include <utility>

#include "core/base/mat_view.h"
#include "core/segment/stage.h"

namespace tapcut {
namespace {

constexpr float kImposed = 1e12F;
constexpr size_t kFlippedPixels = 32;

Eigen::Map<Eigen::ArrayXf> asArray(const Plane<float>& plane) {
    return {const_cast<float*>(plane.row(0)), static_cast<Eigen::Index>(plane.size())};
}

}  // namespace

FeaturePlanes featurePlanes(const Stage& stage, Cues& cues, const cv::Mat1b& truth, cv::Rect part) {
    cv::Mat1f imposed(truth.size(), 0.0F);
    imposePrompts(imposed, cues.view(), 1);
    cv::Mat1b forced(part.size(), kUnmarked);
    forced.setTo(kObject, imposed(part) > 0);
    forced.setTo(kBackground, imposed(part) < 0);
    FeaturePlanes planes{.truth = toPlane(truth(part)), .forced = toPlane(forced)};
    forced.copyTo(asMat(planes.truth), forced != kUnmarked);

    const Plane<uint8_t>& labels = planes.truth;
    for (const Term& term : stage.unary) {
        asMat(planes.unary.emplace_back(toPlane(cues[term.feature](part))))
            .setTo(0, asMat(labels) == kUnmarked);
    }
    for (const Term& term : stage.pairwise) {
        const std::vector<Plane<float>> whole = edgeWeights(cues.view().image, {{term.feature, 1}});
        std::vector<Plane<float>>& directions = planes.pairwise.emplace_back(4);
        for (int d = 0; d < 4; ++d) {
            const Plane<float> cropped = toPlane(asMat(whole[d])(part));
            if (asArray(cropped).maxCoeff() == 0) continue;
            directions[d] = Plane<float>(part.width, part.height);
            forEachEdge(part.width, part.height, d, [&](size_t i, size_t j) {
                directions[d][i] = labels[i] != kUnmarked && labels[j] != kUnmarked ? cropped[i] : 0;
            });
        }
    }
    return planes;
}

BinaryInstance::BinaryInstance(FeaturePlanes planes)
    : planes_(std::move(planes)),
      lossSign_(planes_.truth.width(), planes_.truth.height()),
      area_(std::max(static_cast<double>(std::ranges::count(planes_.truth, kObject)), 1.0)),
      truthEdgeSums_(cutEdgeSums(planes_.truth)) {
    asMat(lossSign_).setTo(1, asMat(planes_.truth) == kBackground);
    asMat(lossSign_).setTo(-1, asMat(planes_.truth) == kObject);
}

BinaryEnergy BinaryInstance::energyAt(const Eigen::VectorXd& weights, double lossWeight) const {
    const Plane<float> zeros(lossSign_.width(), lossSign_.height());
    BinaryEnergy energy{zeros, {4, zeros}};
    asArray(energy.bias) = static_cast<float>(lossWeight) * asArray(lossSign_);
    int index = 0;
    for (const Plane<float>& feature : planes_.unary)
        asArray(energy.bias) += static_cast<float>(weights[index++]) * asArray(feature);
    for (const std::vector<Plane<float>>& feature : planes_.pairwise) {
        const auto weight = static_cast<float>(weights[index++]);
        for (size_t d = 0; d < feature.size(); ++d) {
            if (weight != 0 && !feature[d].empty())
                asArray(energy.weights[d]) += weight * asArray(feature[d]);
        }
    }
    std::ranges::transform(energy.bias, planes_.forced, energy.bias.begin(), [](float bias, uint8_t forced) {
        const float imposed = forced == kObject ? kImposed : -kImposed;
        return forced == kUnmarked ? bias : imposed;
    });
    return energy;
}

Eigen::VectorXd BinaryInstance::cutEdgeSums(const Plane<uint8_t>& labels) const {
    Eigen::VectorXd sums = Eigen::VectorXd::Zero(static_cast<Eigen::Index>(planes_.pairwise.size()));
    for (int d = 0; d < 4; ++d) {
        std::vector<size_t> cut;
        forEachEdge(labels.width(), labels.height(), d, [&](size_t i, size_t j) {
            if (labels[i] != labels[j]) cut.push_back(i);
        });
        for (Eigen::Index feature = 0; feature < sums.size(); ++feature) {
            const Plane<float>& plane = planes_.pairwise[feature][d];
            if (plane.empty()) continue;
            for (const size_t i : cut) sums[feature] += plane[i];
        }
    }
    return sums;
}

Rival BinaryInstance::describe(const Plane<uint8_t>& labels) const {
    Rival rival{Eigen::VectorXd::Zero(planes_.dimensions())};
    double missed = 0;
    double extra = 0;
    for (size_t i = 0; i < labels.size(); ++i) {
        const uint8_t truth = planes_.truth[i];
        if (labels[i] == truth || truth == kUnmarked) continue;
        ++(truth == kObject ? missed : extra);
        for (int feature = 0; const Plane<float>& plane : planes_.unary)
            rival.gap[feature++] -= lossSign_[i] * plane[i];
    }
    rival.gap.tail(truthEdgeSums_.size()) = cutEdgeSums(labels) - truthEdgeSums_;
    rival.gap /= area_;
    rival.hamming = (missed + extra) / area_;
    rival.loss = (missed + extra) / (area_ + extra);
    return rival;
}

Rival BinaryInstance::lowest(const Eigen::VectorXd& weights, double lossWeight) {
    return describe(cut_.solve(energyAt(weights, lossWeight)));
}

std::vector<Rival> BinaryInstance::nextBest(const Eigen::VectorXd& weights) {
    BinaryEnergy energy = energyAt(weights, 0);
    const Plane<uint8_t>& truth = planes_.truth;
    Plane<float> flipCost(truth.width(), truth.height());
    asArray(flipCost) = -asArray(lossSign_) * asArray(energy.bias);
    for (int d = 0; d < 4; ++d) {
        forEachEdge(truth.width(), truth.height(), d, [&](size_t i, size_t j) {
            const float change = truth[i] == truth[j] ? energy.weights[d][i] : -energy.weights[d][i];
            flipCost[i] += change;
            flipCost[j] += change;
        });
    }
    std::vector<size_t> pixels;
    for (size_t i = 0; i < truth.size(); ++i) {
        if (truth[i] != kUnmarked && planes_.forced[i] == kUnmarked) pixels.push_back(i);
    }
    std::ranges::sort(pixels, {}, [&](size_t i) { return flipCost[i]; });
    pixels.resize(std::min(pixels.size(), kFlippedPixels));
    std::vector<Rival> rivals;
    for (const size_t i : pixels) {
        const float bias = std::exchange(energy.bias[i], lossSign_[i] * kImposed);
        rivals.push_back(describe(cut_.solve(energy)));
        energy.bias[i] = bias;
    }
    return rivals;
}

}  // namespace tapcut
