#include "core/features/colour/colour_mixture.h"

#include <Eigen/Cholesky>
#include <numbers>

#include "core/base/parallel.h"
#include "core/features/colour/colour_tree.h"
#include "core/features/colour/mixture_kernel.h"
#include "core/features/shape/seeds.h"
#include "core/infer/sweep/layout.h"

namespace tapcut {
namespace {

constexpr int kComponents = 5;
constexpr int kRefinements = 4;
constexpr int kMostSamples = 3000;
constexpr double kVarianceFloor = 1;  // Keeps flat and grey images from giving singular covariances.

Gaussian makeGaussian(double weight, const Eigen::Vector3d& mean, const Eigen::Matrix3d& covariance) {
    const Eigen::Matrix3d root = (covariance + kVarianceFloor * Eigen::Matrix3d::Identity()).llt().matrixL();
    const Eigen::Matrix3f inverse =
        (root.triangularView<Eigen::Lower>().solve(Eigen::Matrix3d::Identity()) / std::numbers::sqrt2)
            .cast<float>();
    const Eigen::Vector3f centre = mean.cast<float>();
    return {
        static_cast<float>(std::log(weight / root.diagonal().prod()) - 1.5 * std::log(2 * std::numbers::pi)),
        {centre[0], centre[1], centre[2]},
        {inverse(0, 0), inverse(1, 0), inverse(1, 1), inverse(2, 0), inverse(2, 1), inverse(2, 2)}};
}

template <class Assign>
Mixture fitAssigned(const std::vector<Quad>& samples, Assign componentOf) {
    // With a 1 after each colour, one outer product holds the count, the sums and the products.
    std::vector<Eigen::Matrix4d> moments(kComponents, Eigen::Matrix4d::Zero());
    for (const Quad& sample : samples) {
        const Eigen::Vector4d extended(sample[0], sample[1], sample[2], 1);
        moments[componentOf(sample)].noalias() += extended * extended.transpose();
    }
    Mixture mixture;
    for (const Eigen::Matrix4d& moment : moments) {
        const double count = moment(3, 3);
        if (count == 0) continue;
        const Eigen::Vector3d mean = moment.col(3).head<3>() / count;
        mixture.push_back(makeGaussian(count / static_cast<double>(samples.size()), mean,
                                       moment.topLeftCorner<3, 3>() / count - mean * mean.transpose()));
    }
    return mixture;
}

using Real = float;
#include "core/features/colour/gaussian_density.inl"

int likeliestComponent(const Mixture& mixture, const Quad& colour) {
    int best = 0;
    float highest = -HUGE_VALF;
    for (size_t index = 0; index < mixture.size(); ++index) {
        const float density = componentLogDensity(mixture[index], colour[0], colour[1], colour[2]);
        best = density > highest ? static_cast<int>(index) : best;
        highest = std::max(highest, density);
    }
    return best;
}

}  // namespace

Mixture fitMixture(const cv::Mat3b& image, const cv::Mat1b& samples) {
    const int total = cv::countNonZero(samples);
    if (total == 0)
        return {makeGaussian(1, Eigen::Vector3d::Constant(128), 1e4 * Eigen::Matrix3d::Identity())};
    std::vector<Quad> colours;
    int64_t credit = 0;
    for (int y = 0; y < image.rows; ++y) {
        for (int x = 0; x < image.cols; ++x) {
            if (samples(y, x) == 0 || (credit += std::min(total, kMostSamples)) < total) continue;
            credit -= total;
            colours.emplace_back(image(y, x)[0], image(y, x)[1], image(y, x)[2], 0);
        }
    }
    const ColourTree tree(colours, kComponents);
    Mixture mixture = fitAssigned(colours, [&](const Quad& colour) { return tree.cellOf(colour); });
    for (int round = 0; round < kRefinements; ++round) {
        mixture =
            fitAssigned(colours, [&](const Quad& colour) { return likeliestComponent(mixture, colour); });
    }
    return mixture;
}

cv::Mat1f mixtureLogRatio(const cv::Mat3b& image, const Mixture& object, const Mixture& background) {
    cv::Mat1f ratio(image.size());
    parallelFor(image.rows,
                [&](int y) { mixtureLogRatioRow(image.ptr(y), image.cols, object, background, ratio[y]); });
    return ratio;
}

Planes mixtureCue(Cues& cues) {
    const Estimate& estimate = cues.estimate();
    std::array<cv::Mat1b, 2> samples;
    if (estimate.empty()) {
        const Seeds& seeds = cues.shared<Seeds>();
        samples = {seeds.objectSamples, seeds.backgroundSamples};
    } else {
        samples = {estimate.score > 0, estimate.score <= 0};
    }
    std::array<Mixture, 2> mixtures;
    parallelFor(2, [&](int side) {
        mixtures[side] = fitMixture(estimate.empty() ? cues.view().image : estimate.image, samples[side]);
    });
    return {mixtureLogRatio(cues.view().image, mixtures[0], mixtures[1])};
}

}  // namespace tapcut
