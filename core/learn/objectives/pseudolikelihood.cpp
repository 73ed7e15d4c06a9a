#include "core/learn/objectives/pseudolikelihood.h"

#include <libalglib/optimization.h>

namespace tapcut {
namespace {

constexpr size_t kPlainPixelsPerImage = 2000;
constexpr double kRidge = 1e-7;

void addPixel(const FeaturePlanes& image, int x, int y, bool withPairs, Regression& regression) {
    const uint8_t own = image.truth(x, y);
    for (const Plane<float>& feature : image.unary)
        regression.columns.push_back(own == kObject ? feature(x, y) : -feature(x, y));
    for (const std::vector<Plane<float>>& feature : image.pairwise) {
        double agreement = 0;
        for (int d = 0; withPairs && d < 4; ++d) {
            if (feature[d].empty()) continue;
            const auto [dx, dy] = kDirections[d];
            if (image.truth.contains(x + dx, y + dy))
                agreement += feature[d](x, y) * (image.truth(x + dx, y + dy) == own ? 1.0 : -1.0);
            if (image.truth.contains(x - dx, y - dy))
                agreement += feature[d](x - dx, y - dy) * (image.truth(x - dx, y - dy) == own ? 1.0 : -1.0);
        }
        regression.columns.push_back(agreement);
    }
}

/// Pixels on the boundary are rare and carry the pairwise signal, so all are kept; the rest are sampled.
void addImage(const FeaturePlanes& image, bool withPairs, Regression& regression) {
    const Plane<uint8_t>& truth = image.truth;
    Plane<uint8_t> onBoundary(truth.width(), truth.height());
    for (int d = 0; withPairs && d < 4; ++d) {
        forEachEdge(truth.width(), truth.height(), d, [&](size_t i, size_t j) {
            if (truth[i] != truth[j]) onBoundary[i] = onBoundary[j] = 1;
        });
    }
    const size_t stride = truth.size() / kPlainPixelsPerImage | 1U;
    for (size_t i = 0; i < truth.size(); ++i) {
        if (truth[i] == kUnmarked || image.forced[i] != kUnmarked || (onBoundary[i] == 0 && i % stride != 0))
            continue;
        addPixel(image, static_cast<int>(i % truth.width()), static_cast<int>(i / truth.width()), withPairs,
                 regression);
        regression.importance.push_back((onBoundary[i] != 0 ? 1.0 : static_cast<double>(stride)) /
                                        static_cast<double>(truth.size()));
    }
}

void negativeLogLikelihood(const alglib::real_1d_array& at, double& value, alglib::real_1d_array& gradient,
                           void* context) {
    const auto& regression = *static_cast<const Regression*>(context);
    const auto count = static_cast<Eigen::Index>(regression.importance.size());
    const Eigen::Map<const Eigen::MatrixXd> features(regression.columns.data(), regression.dimensions,
                                                     count * regression.rivals);
    const Eigen::Map<const Eigen::Array<double, 1, Eigen::Dynamic>> importance(regression.importance.data(),
                                                                               count);
    const Eigen::Map<const Eigen::VectorXd> weights(at.getcontent(), regression.dimensions);
    const Eigen::ArrayXXd logOdds =
        -(features.transpose() * weights).eval().reshaped(regression.rivals, count);
    const Eigen::Array<double, 1, Eigen::Dynamic> highest = logOdds.colwise().maxCoeff().max(0);
    const Eigen::ArrayXXd odds = (logOdds.rowwise() - highest).exp();
    const Eigen::Array<double, 1, Eigen::Dynamic> total = odds.colwise().sum() + (-highest).exp();
    const Eigen::MatrixXd pull = odds.rowwise() * (importance / total);
    value = (importance * (highest + total.log())).sum() + kRidge * weights.squaredNorm();
    Eigen::Map<Eigen::VectorXd>(gradient.getcontent(), regression.dimensions) =
        2 * kRidge * weights - features * Eigen::VectorXd::Map(pull.data(), pull.size());
}

}  // namespace

Eigen::VectorXd fitPseudolikelihood(const std::vector<FeaturePlanes>& images, bool withPairs) {
    Regression regression{.dimensions = images.front().dimensions(),
                          .firstPairwise = std::ssize(images.front().unary)};
    for (const FeaturePlanes& image : images) addImage(image, withPairs, regression);
    return fitLogistic(regression);
}

Eigen::VectorXd fitLogistic(const Regression& regression) {
    alglib::real_1d_array weights;
    weights.setcontent(regression.dimensions, std::vector<double>(regression.dimensions).data());
    alglib::minbcstate state;
    alglib::minbccreate(weights, state);
    alglib::real_1d_array lower = weights;
    alglib::real_1d_array upper = weights;
    std::fill_n(lower.getcontent(), regression.firstPairwise, -HUGE_VAL);
    std::fill_n(upper.getcontent(), regression.dimensions, HUGE_VAL);
    alglib::minbcsetbc(state, lower, upper);
    alglib::minbcsetcond(state, 1e-7, 0, 1e-6, 300);
    alglib::minbcoptimize(state, negativeLogLikelihood, nullptr, const_cast<Regression*>(&regression));
    alglib::minbcreport report;
    alglib::minbcresults(state, weights, report);
    return Eigen::Map<const Eigen::VectorXd>(weights.getcontent(), regression.dimensions);
}

}  // namespace tapcut
