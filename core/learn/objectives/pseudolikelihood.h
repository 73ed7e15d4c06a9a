// The baselines that need no inference.
#pragma once

#include "core/learn/objectives/binary_instance.h"

namespace tapcut {

/// Pixels for logistic regression. Each has one column per wrong label: that label's features less the true
/// label's, so that a positive product with the weights is right.
struct Regression {
    std::vector<double> columns;
    std::vector<double> importance;  ///< Per pixel.
    Eigen::Index dimensions = 0;
    Eigen::Index rivals = 1;
    Eigen::Index firstPairwise = 0;  ///< Weights from this one on stay at or above 0.
};

Eigen::VectorXd fitLogistic(const Regression& regression);

/// Maximises the probability of each pixel's true label given its neighbours' true labels (Besag, 1975).
/// Without `withPairs` the pairwise weights are 0, which is exact maximum likelihood of the unary terms.
Eigen::VectorXd fitPseudolikelihood(const std::vector<FeaturePlanes>& images, bool withPairs);

}  // namespace tapcut
