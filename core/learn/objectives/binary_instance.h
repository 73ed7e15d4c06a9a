// A two-label image for the structured SVM: its oracle is a graph cut.
#pragma once

#include "core/features/cues.h"
#include "core/infer/grid_cut.h"
#include "core/learn/objectives/structured_svm.h"
#include "core/segment/model.h"

namespace tapcut {

/// The weights are the unary features', then the pairwise features'.
struct FeaturePlanes {
    std::vector<Plane<float>> unary;
    std::vector<std::vector<Plane<float>>> pairwise;  ///< Per direction; empty where it is all zeros.
    Plane<uint8_t> truth;                             ///< Ignored pixels have no features.
    Plane<uint8_t> forced;                            ///< The label that a prompt imposes, or kUnmarked.

    int dimensions() const { return static_cast<int>(unary.size() + pairwise.size()); }
};

/// The stage's features over `part` of the cues' view. `truth` covers the whole view.
FeaturePlanes featurePlanes(const Stage& stage, Cues& cues, const cv::Mat1b& truth, cv::Rect part);

/// Features and Hamming loss are divided by the object's area, so that C means the same for any size.
/// The flow of one cut is the start of the next.
class BinaryInstance final : public Instance {
public:
    explicit BinaryInstance(FeaturePlanes planes);

    Rival lowest(const Eigen::VectorXd& weights, double lossWeight) override;

    /// By min-marginals (Kohli and Torr, 2006): the best labelling with one pixel flipped, for each of the
    /// 32 pixels that are cheapest to flip. Exact for up to 32 free pixels.
    std::vector<Rival> nextBest(const Eigen::VectorXd& weights) override;

    Rival describe(const Plane<uint8_t>& labels) const;

private:
    BinaryEnergy energyAt(const Eigen::VectorXd& weights, double lossWeight) const;
    Eigen::VectorXd cutEdgeSums(const Plane<uint8_t>& labels) const;

    FeaturePlanes planes_;
    Plane<float> lossSign_;  ///< How a unit of loss changes the bias.
    double area_;
    Eigen::VectorXd truthEdgeSums_;
    GridCut cut_;
};

}  // namespace tapcut
