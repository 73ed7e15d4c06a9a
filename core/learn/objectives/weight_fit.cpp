#include "core/learn/objectives/weight_fit.h"

#include <numeric>

#include "core/base/parallel.h"

namespace tapcut {
namespace {

constexpr double kUsualC = 1e3;           // For when there are too few images to hold any out.
constexpr double kWorthwhileGain = 2e-4;  // Of IoU. A smaller one is noise, and the smaller C is then safer.
// The fits that choose C need only rank its values.
constexpr double kRoughTolerance = 0.03;
constexpr int kRoughRounds = 12;
constexpr int kMostRounds =
    30;  // Each cuts every image, so this bounds the time where the gap closes slowly.

/// Tries rising values of C until the held-out loss stops falling. Each fit starts from the last.
double chooseC(StructuredSvm& svm, const std::vector<int>& images, SvmOptions options,
               Eigen::VectorXd& weights, EnergyReport& report) {
    std::vector<int> fitted;
    std::vector<int> heldOut;
    for (int index = 0; index < svm.size(); ++index)
        (images[index] % 4 == 3 ? heldOut : fitted).push_back(index);
    if (heldOut.size() < 2 || fitted.empty()) return kUsualC;
    if (options.objective == Objective::MarginLoss) options.objective = Objective::Margin;
    if (options.objective == Objective::SlackLoss) options.objective = Objective::Slack;
    options.tolerance = kRoughTolerance;
    options.rounds = kRoughRounds;
    double best = kUsualC;
    double lowest = HUGE_VAL;
    Eigen::VectorXd latest = weights;
    for (const double c : {1e2, 1e3, 1e4, 1e5, 1e6}) {
        options.c = c;
        latest = svm.fit(fitted, latest, options).weights;
        if (options.cancel.requested()) break;
        const double loss = svm.meanLoss(heldOut, latest);
        if (loss > lowest - kWorthwhileGain) break;
        best = c;
        lowest = loss;
        weights = latest;
        report.heldOutScore = 1 - loss;
    }
    return best;
}

}  // namespace

EnergyReport fitWeights(std::vector<std::unique_ptr<Instance>> instances, const std::vector<int>& images,
                        int firstPairwise, Eigen::VectorXd& weights, const EnergyTraining& training,
                        const Watchers& watchers) {
    StructuredSvm svm(std::move(instances));
    std::vector<int> all(svm.size());
    std::iota(all.begin(), all.end(), 0);
    EnergyReport report;
    if (!isBaseline(training.objective)) {
        SvmOptions options{.objective = training.objective,
                           .c2 = training.c2,
                           .firstPairwise = firstPairwise,
                           .rounds = kMostRounds,
                           .cancel = watchers.cancel};
        options.onRound = [&](double meanSlack) {
            // The number of rounds is not known ahead, so the bar slows as it goes.
            watchers.progress("weights", 1 - std::exp(-++report.rounds / 20.0));
            if (watchers.onLoss) watchers.onLoss("weights", meanSlack);
        };
        report.c = options.c = training.c ? *training.c : chooseC(svm, images, options, weights, report);
        const SvmResult result = svm.fit(all, weights, options);
        weights = result.weights;
        report.objective = result.objective;
    }
    if (!watchers.cancel.requested()) report.trainingScore = 1 - svm.meanLoss(all, weights);
    return report;
}

float bestTemperature(double start, size_t count, Cancel cancel,
                      const std::function<double(int, const SolverOptions&)>& brierOf) {
    const auto brierAt = [&](double temperature) {
        std::vector<double> scores(count);
        // A mean over many pixels settles long before each of them does.
        const SolverOptions options{.temperature = static_cast<float>(temperature),
                                    .iterations = 40,
                                    .tolerance = 1e-2F,
                                    .cancel = cancel};
        parallelFor(static_cast<int>(count), [&](int index) { scores[index] = brierOf(index, options); });
        return std::accumulate(scores.begin(), scores.end(), 0.0);
    };
    double best = start;
    double lowest = brierAt(best);
    // Each step can be undone by those after it, and the last is finer than the score can tell.
    for (const double factor : {3.0, 2.5, 1.7, 1.3, 1.14}) {
        const double centre = best;
        for (const double temperature : {centre * factor, centre / factor}) {
            const double score = brierAt(temperature);
            if (score >= lowest || cancel.requested()) continue;
            lowest = score;
            best = temperature;
            break;
        }
    }
    return static_cast<float>(best);
}

}  // namespace tapcut
