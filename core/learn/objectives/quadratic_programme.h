#pragma once

#include <Eigen/Core>
#include <vector>

namespace tapcut {

/// The constraint slack >= offset - slope . w.
struct CuttingPlane {
    Eigen::VectorXd slope;
    double offset = 0;

    double at(const Eigen::VectorXd& weights) const { return offset - slope.dot(weights); }
};

/// Minimises |w|^2 / 2 + c slack over w and one slack >= 0, with w[i] >= 0 from `firstNonNegative` on.
Eigen::VectorXd solveOneSlack(const std::vector<CuttingPlane>& planes, double c, int firstNonNegative);

}  // namespace tapcut
