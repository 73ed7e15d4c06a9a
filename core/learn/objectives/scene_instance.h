// An image of any number of classes for the structured SVM: its oracle is alpha-expansion.
#pragma once

#include "core/learn/objectives/pseudolikelihood.h"
#include "core/segment/automatic.h"

namespace tapcut {

/// Features and Hamming loss are divided by the number of labelled pixels. Each solve starts from the last
/// one's labelling. The loss is 1 - IoU for two classes, and else the share of wrong pixels.
class SceneInstance final : public Instance {
public:
    SceneInstance(SceneFeatures features, const cv::Mat1b& truth);

    Rival lowest(const Eigen::VectorXd& weights, double lossWeight) override;

    /// The cheapest change of one pixel. Expansion has no min-marginals, so this may not be the next best.
    std::vector<Rival> nextBest(const Eigen::VectorXd& weights) override;

    /// Adds about `count` of its pixels, each against its other labels.
    void addPixels(int count, bool withPairs, Regression& regression) const;

    Rival describe(const Plane<Label>& labels) const;

private:
    Eigen::VectorXd featureSums(const Plane<Label>& labels) const;

    /// The features of one pixel and its edges, with the neighbours at their true labels.
    Eigen::VectorXd localFeatures(size_t pixel, int label, bool withPairs) const;
    void addUnary(size_t pixel, int label, Eigen::VectorXd& sums) const;
    void addEdge(size_t start, int direction, int own, int other, Eigen::VectorXd& sums) const;

    SceneFeatures features_;
    SceneWeights at_;
    Plane<uint8_t> truth_;
    double labelled_;
    Eigen::VectorXd truthSums_;
    Plane<Label> last_;
};

}  // namespace tapcut
