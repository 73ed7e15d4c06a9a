#include "core/infer/comparison.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/stopwatch.h"

namespace tapcut {
namespace {

constexpr float kVisibleMove = 0.005F;

Plane<float> distances(const std::vector<Plane<float>>& a, const std::vector<Plane<float>>& b) {
    Plane<float> result(a[0].width(), a[0].height());
    for (size_t label = 0; label < a.size(); ++label) {
        for (size_t i = 0; i < result.size(); ++i) result[i] += std::abs(a[label][i] - b[label][i]) / 2;
    }
    return result;
}

double meanOf(const Plane<float>& plane) {
    return std::accumulate(plane.begin(), plane.end(), 0.0) / static_cast<double>(plane.size());
}

MethodResult follow(const Energy& energy, SolverOptions options, const std::vector<Plane<float>>& reference) {
    MethodResult result{.method = options.method};
    const int most = options.iterations;
    for (int sweeps = 1;; sweeps = std::min(sweeps * (sweeps == 2 || sweeps == 20 ? 5 : 4) / 2, most)) {
        options.iterations = sweeps;
        const Stopwatch watch;
        result.probability = solve(energy, options, true).probability;
        const double milliseconds = watch.milliseconds();
        result.errors = distances(result.probability, reference);
        result.curve.push_back({sweeps, milliseconds, meanOf(result.errors)});
        if (sweeps == most) break;
    }
    result.millisecondsPer100 = result.curve.back().milliseconds * 100 / most;
    ++options.iterations;
    const Plane<float> moves = distances(solve(energy, options, true).probability, result.probability);
    result.movingShare =
        static_cast<double>(std::ranges::count_if(moves, [](float move) { return move > kVisibleMove; })) /
        static_cast<double>(moves.size());
    return result;
}

}  // namespace

Comparison compareMethods(const Energy& energy, const SolverOptions& options, int samples,
                          const std::function<void(double)>& progress) {
    requireSolvable(Method::BeliefPropagation, energy.width(), energy.height(), energy.labels(),
                    energy.directions());
    SolverOptions settings = options;
    settings.tolerance = 0;
    settings.method = Method::Gibbs;
    settings.iterations = samples;
    Comparison comparison;
    ++settings.seed;
    comparison.reference = solve(energy, settings, true).probability;
    progress(0.4);
    ++settings.seed;
    const std::vector<Plane<float>> second = solve(energy, settings, true).probability;
    comparison.chainDistance = meanOf(distances(comparison.reference, second));
    for (size_t label = 0; label < second.size(); ++label) {
        std::ranges::transform(comparison.reference[label], second[label],
                               comparison.reference[label].begin(),
                               [](float a, float b) { return (a + b) / 2; });
    }
    settings.seed = options.seed;
    settings.iterations = options.iterations;
    for (const MethodName& name : kMethodNames) {
        if (!isMarginal(name.method) || (name.method == Method::Tap3 && energy.labels() != 2)) continue;
        progress(0.8 + 0.04 * static_cast<double>(comparison.methods.size()));
        settings.method = name.method;
        comparison.methods.push_back(follow(energy, settings, comparison.reference));
    }
    return comparison;
}

}  // namespace tapcut
