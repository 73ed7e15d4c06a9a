// The structured SVM of Szummer, Kohli and Hoiem (2008), by cutting planes. It minimises
//
//     |w|^2 / 2 + C mean(slack_n) [+ C2 mean(1 - IoU of instance n's lowest-energy labelling)]
//
// over weights whose pairwise part is not negative. docs/mathematics.md lists each objective's constraints.
#pragma once

#include <Eigen/Core>
#include <functional>
#include <memory>
#include <vector>

#include "core/base/cancel.h"

namespace tapcut {

enum class Objective { Margin, Slack, ZeroOne, MarginLoss, SlackLoss, Pseudolikelihood, Unary };

/// All that the optimiser needs to know of a labelling.
struct Rival {
    Eigen::VectorXd gap;  ///< Its features less the truth's, so that gap . w = E(rival) - E(truth).
    double hamming = 0;   ///< Scaled as the features are; 0 only for the truth.
    double loss = 0;      ///< 1 - IoU.
};

/// One labelled image, as an oracle.
class Instance {
public:
    virtual ~Instance() = default;

    /// The labelling that minimises E - lossWeight * hamming.
    virtual Rival lowest(const Eigen::VectorXd& weights, double lossWeight) = 0;

    /// Where the truth has the lowest energy: other labellings, which include the next best.
    virtual std::vector<Rival> nextBest(const Eigen::VectorXd& weights) = 0;
};

struct SvmOptions {
    Objective objective = Objective::Margin;
    double c = 1000;
    double c2 = 0;            ///< 0 means 10 C.
    int firstPairwise = 0;    ///< Weights from this one on stay at or above 0.
    double tolerance = 5e-3;  ///< On the objective, relative to its lower bound.
    int rounds = 60;
    Cancel cancel;
    std::function<void(double meanSlack)> onRound;
};

struct SvmResult {
    Eigen::VectorXd weights;
    double objective = 0;
    int rounds = 0;
};

/// Remembers every labelling that it has met, which makes a second fit, with another C, short.
class StructuredSvm {
public:
    explicit StructuredSvm(std::vector<std::unique_ptr<Instance>> instances);

    /// Fits the instances of these indices. If cancelled, returns the best weights so far.
    SvmResult fit(const std::vector<int>& subset, const Eigen::VectorXd& start, const SvmOptions& options);

    /// The mean of 1 - IoU over these instances' lowest-energy labellings.
    double meanLoss(const std::vector<int>& subset, const Eigen::VectorXd& weights);

    int size() const { return static_cast<int>(instances_.size()); }

private:
    class Fit;

    void remember(int instance, Rival rival);

    std::vector<std::unique_ptr<Instance>> instances_;
    std::vector<std::vector<Rival>> rivals_;
};

}  // namespace tapcut
