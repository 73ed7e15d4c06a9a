#include "core/learn/objectives/scene_instance.h"

#include "core/base/mat_view.h"
#include "core/infer/expansion.h"

namespace tapcut {
namespace {

Plane<Label> asLabels(const Plane<uint8_t>& truth) {
    Plane<Label> labels(truth.width(), truth.height());
    std::ranges::transform(truth, labels.begin(),
                           [](uint8_t label) { return label == kUnmarked ? 0 : label; });
    return labels;
}

}  // namespace

SceneInstance::SceneInstance(SceneFeatures features, const cv::Mat1b& truth)
    : features_(std::move(features)),
      at_{static_cast<int>(features_.treeCosts.size())},
      truth_(toPlane(truth)),
      labelled_(std::max(cv::countNonZero(truth != kUnmarked), 1)) {
    for (std::vector<Plane<float>>& likeness : features_.likeness) {
        for (int d = 0; d < 4; ++d) {
            forEachEdge(truth.cols, truth.rows, d, [&](size_t i, size_t j) {
                if (truth_[i] == kUnmarked || truth_[j] == kUnmarked) likeness[d][i] = 0;
            });
        }
    }
    truthSums_ = featureSums(asLabels(truth_));
}

void SceneInstance::addUnary(size_t pixel, int label, Eigen::VectorXd& sums) const {
    sums[SceneWeights::kTrees] += features_.treeCosts[label][pixel];
    sums[SceneWeights::kColour] += features_.colourCosts[label][pixel];
    sums[at_.prior(label)] += 1;
}

void SceneInstance::addEdge(size_t start, int direction, int own, int other, Eigen::VectorXd& sums) const {
    if (own == other || own == kUnmarked || other == kUnmarked) return;
    for (int gradient = 0; gradient < SceneWeights::kGradients; ++gradient) {
        const float likeness = features_.likeness[gradient][direction][start];
        sums[at_.potts(gradient)] += likeness;
        if (at_.hasPairs()) sums[at_.pair(gradient, direction, own, other)] += likeness;
    }
}

Eigen::VectorXd SceneInstance::featureSums(const Plane<Label>& labels) const {
    Eigen::VectorXd sums = Eigen::VectorXd::Zero(at_.size());
    for (size_t i = 0; i < labels.size(); ++i) {
        if (truth_[i] != kUnmarked) addUnary(i, labels[i], sums);
    }
    for (int d = 0; d < 4; ++d) {
        forEachEdge(labels.width(), labels.height(), d, [&](size_t i, size_t j) {
            if (labels[i] != labels[j]) addEdge(i, d, labels[i], labels[j], sums);
        });
    }
    return sums;
}

Eigen::VectorXd SceneInstance::localFeatures(size_t pixel, int label, bool withPairs) const {
    Eigen::VectorXd sums = Eigen::VectorXd::Zero(at_.size());
    addUnary(pixel, label, sums);
    const auto x = static_cast<int>(pixel % truth_.width());
    const auto y = static_cast<int>(pixel / truth_.width());
    for (int d = 0; withPairs && d < 4; ++d) {
        const auto [dx, dy] = kDirections[d];
        if (truth_.contains(x + dx, y + dy)) addEdge(pixel, d, label, truth_(x + dx, y + dy), sums);
        if (truth_.contains(x - dx, y - dy))
            addEdge(pixel - (dy * truth_.width() + dx), d, truth_(x - dx, y - dy), label, sums);
    }
    return sums;
}

Rival SceneInstance::describe(const Plane<Label>& labels) const {
    double wrong = 0;
    double either = 0;
    for (size_t i = 0; i < labels.size(); ++i) {
        if (truth_[i] == kUnmarked) continue;
        wrong += labels[i] != truth_[i] ? 1 : 0;
        either += at_.classes > 2 || labels[i] != 0 || truth_[i] != 0 ? 1 : 0;
    }
    return {(featureSums(labels) - truthSums_) / labelled_, wrong / labelled_, wrong / std::max(either, 1.0)};
}

Rival SceneInstance::lowest(const Eigen::VectorXd& weights, double lossWeight) {
    Energy energy = features_.energy({weights.data(), static_cast<size_t>(weights.size())});
    for (size_t i = 0; i < truth_.size(); ++i) {
        if (truth_[i] != kUnmarked) energy.unary[truth_[i]][i] += static_cast<float>(lossWeight);
    }
    if (at_.classes == 2) return describe(solve(energy, {}, false).labels);
    Plane<Label> fresh = cheapestLabels(energy);
    if (last_.empty() || evaluate(energy, fresh) < evaluate(energy, last_)) last_ = std::move(fresh);
    expand(energy, {.iterations = 2}, last_);
    return describe(last_);
}

std::vector<Rival> SceneInstance::nextBest(const Eigen::VectorXd& weights) {
    double lowestCost = HUGE_VAL;
    std::pair<size_t, Label> best;
    for (size_t i = 0; i < truth_.size(); ++i) {
        if (truth_[i] == kUnmarked) continue;
        const double own = localFeatures(i, truth_[i], true).dot(weights);
        for (int label = 0; label < at_.classes; ++label) {
            const double cost =
                label == truth_[i] ? HUGE_VAL : localFeatures(i, label, true).dot(weights) - own;
            if (cost < lowestCost) best = {i, label};
            lowestCost = std::min(lowestCost, cost);
        }
    }
    Plane<Label> labels = asLabels(truth_);
    labels[best.first] = best.second;
    return {describe(labels)};
}

void SceneInstance::addPixels(int count, bool withPairs, Regression& regression) const {
    for (size_t draw = 0; draw < static_cast<size_t>(count); ++draw) {
        const size_t i = draw * 7919 % truth_.size();
        if (truth_[i] == kUnmarked) continue;
        const Eigen::VectorXd own = localFeatures(i, truth_[i], withPairs);
        for (int label = 0; label < at_.classes; ++label) {
            if (label == truth_[i]) continue;
            const Eigen::VectorXd gap = localFeatures(i, label, withPairs) - own;
            regression.columns.insert(regression.columns.end(), gap.begin(), gap.end());
        }
        regression.importance.push_back(1.0 / count);
    }
}

}  // namespace tapcut
