#include "core/learn/objectives/structured_svm.h"

#include <algorithm>
#include <numeric>

#include "core/base/parallel.h"
#include "core/learn/objectives/quadratic_programme.h"

namespace tapcut {
namespace {

constexpr int kInnerWork = 3000;  // Programmes per round, times weights.
constexpr size_t kMostPlanes = 80;
constexpr int kLossRounds = 10;
constexpr Eigen::Index kMostSearchedWeights = 64;

}  // namespace

class StructuredSvm::Fit {
public:
    Fit(StructuredSvm& svm, const std::vector<int>& subset, const SvmOptions& options)
        : svm_(svm), subset_(subset), options_(options) {}

    SvmResult run(const Eigen::VectorXd& start) {
        best_ = {start, HUGE_VAL, 0};
        Eigen::VectorXd weights = start;
        while (best_.rounds < options_.rounds && !options_.cancel.requested()) {
            separate(weights);
            if (const double value = cachedObjective(weights); value < best_.objective || best_.rounds == 1) {
                best_.weights = weights;
            }
            // Where the oracle is not exact, later rivals can raise an earlier value.
            best_.objective = cachedObjective(best_.weights);
            const auto [target, bound] = minimiseOverCache();
            if (best_.objective - bound <= options_.tolerance * best_.objective) break;
            weights = target;
        }
        if (options_.objective == Objective::MarginLoss || options_.objective == Objective::SlackLoss)
            lowerTheLoss();
        return best_;
    }

private:
    bool rescalesMargin() const {
        return options_.objective == Objective::Margin || options_.objective == Objective::MarginLoss;
    }

    /// Every objective's constraint is slack >= margin - scale * gap . w.
    std::pair<double, double> marginAndScale(const Rival& rival) const {
        if (rescalesMargin()) return {rival.hamming, 1};
        if (options_.objective == Objective::ZeroOne) return {1, 1};
        return {rival.loss, rival.loss};
    }

    void separate(const Eigen::VectorXd& weights) {
        parallelFor(static_cast<int>(subset_.size()), [&](int index) {
            const int n = subset_[index];
            Instance& instance = *svm_.instances_[n];
            if (rescalesMargin()) return svm_.remember(n, instance.lowest(weights, 1));
            const Rival lowest = instance.lowest(weights, 0);
            svm_.remember(n, lowest);
            if (lowest.hamming == 0) {
                for (const Rival& rival : instance.nextBest(weights)) svm_.remember(n, rival);
            }
            // No cut finds the worst violator of a rescaled slack, but these find strong ones.
            if (options_.objective == Objective::ZeroOne) return;
            for (const double lossWeight : {0.7, 2.5}) svm_.remember(n, instance.lowest(weights, lossWeight));
        });
        ++best_.rounds;
        if (options_.onRound) options_.onRound(tightestPlane(weights).at(weights));
    }

    /// The mean of each instance's most violated constraint, which touches the mean slack at `weights`.
    CuttingPlane tightestPlane(const Eigen::VectorXd& weights) const {
        CuttingPlane plane{Eigen::VectorXd::Zero(weights.size()), 0};
        const double share = 1 / static_cast<double>(subset_.size());
        for (const int n : subset_) {
            const Rival* worst = nullptr;
            double slack = 0;
            for (const Rival& rival : svm_.rivals_[n]) {
                const auto [margin, scale] = marginAndScale(rival);
                const double violation = margin - scale * rival.gap.dot(weights);
                if (violation > slack) worst = &rival;
                slack = std::max(slack, violation);
            }
            if (worst == nullptr) continue;
            const auto [margin, scale] = marginAndScale(*worst);
            plane.slope += share * scale * worst->gap;
            plane.offset += share * margin;
        }
        return plane;
    }

    double cachedObjective(const Eigen::VectorXd& weights) const {
        return weights.squaredNorm() / 2 + options_.c * tightestPlane(weights).at(weights);
    }

    /// The minimiser over the labellings met so far, and a lower bound on the true minimum. Averaging the
    /// instances' constraints (Joachims, 2009) keeps each programme as small as the weights are few.
    std::pair<Eigen::VectorXd, double> minimiseOverCache() {
        Eigen::VectorXd best = best_.weights;
        double lowest = best_.objective;
        double bound = 0;
        planes_.push_back(tightestPlane(best));
        for (int step = 0; step < std::max<Eigen::Index>(kInnerWork / best.size(), 4); ++step) {
            const Eigen::VectorXd weights = solveOneSlack(planes_, options_.c, options_.firstPairwise);
            std::ranges::sort(planes_, std::greater(),
                              [&](const CuttingPlane& plane) { return plane.at(weights); });
            planes_.resize(std::min(planes_.size(), kMostPlanes));
            bound = weights.squaredNorm() / 2 + options_.c * std::max(planes_[0].at(weights), 0.0);
            // Planes between the best point and the programme's solution are free, and save programmes.
            for (const double share : {1.0, 0.4, 0.1}) {
                const Eigen::VectorXd between = best + share * (weights - best);
                planes_.push_back(tightestPlane(between));
                const double value = between.squaredNorm() / 2 + options_.c * planes_.back().at(between);
                if (value < lowest) best = between;
                lowest = std::min(lowest, value);
            }
            if (lowest - bound <= std::max(options_.tolerance * lowest, (best_.objective - bound) / 10) / 3)
                break;
        }
        return {best, bound};
    }

    /// The loss of each instance's cheapest known labelling. The truth is left out: it is cheap only at
    /// weights that no real image reaches, and would draw the search there.
    double cachedLoss(const Eigen::VectorXd& weights) const {
        double total = 0;
        for (const int n : subset_) {
            const auto cheapest = std::ranges::min_element(
                svm_.rivals_[n], {}, [&](const Rival& rival) { return rival.gap.dot(weights); });
            if (cheapest != svm_.rivals_[n].end()) total += cheapest->loss;
        }
        return total / static_cast<double>(subset_.size());
    }

    /// Equation 13 is not convex. Each round searches from the best weights over the cached labellings,
    /// along the programme's step and along each weight, and then tests the outcome with real cuts.
    void lowerTheLoss() {
        const double c2 = options_.c2 > 0 ? options_.c2 : 10 * options_.c;
        const auto predicted = [&](const Eigen::VectorXd& weights) {
            return cachedObjective(weights) + c2 * cachedLoss(weights);
        };
        const Eigen::VectorXd convex = best_.weights;
        double bestLoss = svm_.meanLoss(subset_, convex);
        double reach = 0.4;
        for (int round = 0; round < kLossRounds && !options_.cancel.requested(); ++round) {
            Eigen::VectorXd trial = best_.weights;
            double lowest = predicted(trial);
            for (Eigen::Index axis = -1; axis < std::min(trial.size(), kMostSearchedWeights); ++axis) {
                Eigen::VectorXd direction = convex - trial;
                if (axis >= 0)
                    direction = Eigen::VectorXd::Unit(trial.size(), axis) *
                                (std::abs(trial[axis]) + 0.02 * trial.norm());
                const Eigen::VectorXd origin = trial;
                for (const double step : {-1.0, -0.5, -0.2, 0.2, 0.5, 1.0}) {
                    Eigen::VectorXd candidate = origin + reach * step * direction;
                    auto pairwise = candidate.tail(candidate.size() - options_.firstPairwise);
                    pairwise = pairwise.cwiseMax(0);
                    const double value = predicted(candidate);
                    if (value < lowest) trial = candidate;
                    lowest = std::min(lowest, value);
                }
            }
            if (trial == best_.weights) break;
            separate(trial);
            const double loss = svm_.meanLoss(subset_, trial);
            if (cachedObjective(trial) + c2 * loss < cachedObjective(best_.weights) + c2 * bestLoss) {
                best_.weights = trial;
                bestLoss = loss;
            } else {
                reach *= 0.7;
            }
        }
        best_.objective = cachedObjective(best_.weights) + c2 * bestLoss;
    }

    StructuredSvm& svm_;
    const std::vector<int>& subset_;
    const SvmOptions& options_;
    std::vector<CuttingPlane> planes_;
    SvmResult best_;
};

StructuredSvm::StructuredSvm(std::vector<std::unique_ptr<Instance>> instances)
    : instances_(std::move(instances)), rivals_(instances_.size()) {}

SvmResult StructuredSvm::fit(const std::vector<int>& subset, const Eigen::VectorXd& start,
                             const SvmOptions& options) {
    return Fit(*this, subset, options).run(start);
}

double StructuredSvm::meanLoss(const std::vector<int>& subset, const Eigen::VectorXd& weights) {
    std::vector<double> losses(subset.size());
    parallelFor(static_cast<int>(subset.size()), [&](int index) {
        const Rival lowest = instances_[subset[index]]->lowest(weights, 0);
        losses[index] = lowest.loss;
        remember(subset[index], lowest);
    });
    return std::accumulate(losses.begin(), losses.end(), 0.0) / static_cast<double>(losses.size());
}

void StructuredSvm::remember(int instance, Rival rival) {
    const auto same = [&](const Rival& known) {
        return known.hamming == rival.hamming && known.gap == rival.gap;
    };
    if (rival.hamming > 0 && std::ranges::none_of(rivals_[instance], same))
        rivals_[instance].push_back(std::move(rival));
}

}  // namespace tapcut
