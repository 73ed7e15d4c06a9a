#include "core/infer/marginals.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/base/setting_names.h"
#include "core/infer/devices.h"
#include "core/infer/sweep/cpu_sweeper.h"

namespace tapcut {
namespace {

constexpr float kStrongestTapEdge = 0.64F;  // Cost over temperature; J = 0.32.
constexpr int kLongestEpoch = 2048;         // A running mean in floats stalls over longer runs.
constexpr int kTypicalSweeps = 50;          // In full sweeps' worth of work, when settled tiles are skipped.

}  // namespace

Method automaticMethod(const BinaryEnergy& energy, float temperature) {
    const bool weak = weightRange(energy.weights).magnitude() / temperature <= kStrongestTapEdge;
    return weak ? Method::Tap3 : Method::BeliefPropagation;
}

Method automaticMethod(const Energy& energy, float temperature) {
    const bool weak = largestPairCostRange(energy) / temperature <= kStrongestTapEdge;
    return weak ? Method::Tap2 : Method::BeliefPropagation;
}

void requireSolvable(Method method, int width, int height, int labels, int directions) {
    if (method == Method::Tap3 && labels != 2) {
        throw UsageError(text("Third-order TAP exists for two labels only, and this problem has ", labels,
                              ". Use ", nameOf(Setting::Method), " tap2 or lbp."));
    }
    if (labels > kMaxLabels) throw Error(text(labels, " labels are too many. Use at most ", kMaxLabels, "."));
    const double pixels = static_cast<double>(width) * height;
    double floats = pixels * (labels + directions);
    if (isMarginal(method)) {
        const sweep::Plan plan =
            sweep::Grid::planFor(width, height, method, directions, labels == 2 ? 0 : labels, 1);
        floats += static_cast<double>(plan.layout.size()) + pixels * labels;
    }
    requireMemory(floats * sizeof(float),
                  text(nameOf(method).title, " on ", width, "x", height, " pixels with ", labels, " labels"),
                  text("Use ", nameOf(Setting::Method), " mf or cut, fewer labels or a smaller image."));
}

MarginalSolver::MarginalSolver() : grid_(parallelFor) {}

Marginals MarginalSolver::solve(const BinaryEnergy& energy, const SolverOptions& options,
                                const Plane<uint8_t>* guess) {
    const Method method =
        isMarginal(options.method) ? options.method : automaticMethod(energy, options.temperature);
    grid_.load(energy, method, options.temperature, guess);
    return method == Method::Gibbs ? sample(options) : relax(options);
}

Marginals MarginalSolver::solve(const Energy& energy, const SolverOptions& options,
                                const Plane<Label>* guess) {
    const Method method =
        isMarginal(options.method) ? options.method : automaticMethod(energy, options.temperature);
    if (method == Method::Tap3)
        throw UsageError(
            text("Third-order TAP needs a two-label energy. Use ", nameOf(Setting::Method), " tap2."));
    grid_.load(energy, method, options.temperature, guess);
    return method == Method::Gibbs ? sample(options) : relax(options);
}

Marginals MarginalSolver::relax(const SolverOptions& options) {
    Marginals result;
    result.summary = runOnBestDevice({options.iterations, options.tolerance, 0, 0, options.cancel}, options);
    result.probability.resize(grid_.plan().values());
    parallelFor(grid_.plan().values(),
                [&](int label) { result.probability[label] = grid_.probability(label); });
    return result;
}

Marginals MarginalSolver::sample(const SolverOptions& options) {
    const sweep::Layout& layout = grid_.plan().layout;
    Marginals result{{static_cast<size_t>(grid_.plan().values()), {layout.width, layout.height}}, {}};
    const int burnIn = options.iterations / 10;
    int done = 0;
    int averaged = 0;
    do {
        const bool burning = done < burnIn;
        const int sweeps = burning ? burnIn : std::min(options.iterations - done, kLongestEpoch);
        result.summary = runOnBestDevice({sweeps, 0, options.seed, done, options.cancel}, options);
        done += result.summary.iterations;
        if (!burning) averaged += result.summary.iterations;
        const float share =
            averaged == 0 ? 1 : static_cast<float>(result.summary.iterations) / static_cast<float>(averaged);
        parallelFor(grid_.plan().values(), [&](int label) {
            const Plane<float> epoch = grid_.probability(label);
            Plane<float>& mean = result.probability[label];
            for (size_t i = 0; i < mean.size(); ++i) mean[i] += (epoch[i] - mean[i]) * share;
        });
    } while (done < options.iterations && result.summary.stop != Stop::Cancelled);
    result.summary.iterations = done;
    return result;
}

Summary MarginalSolver::runOnBestDevice(const sweep::Run& run, const SolverOptions& options) {
    const sweep::Plan& plan = grid_.plan();
    const int sweeps = run.tolerance > 0 ? std::min(run.sweeps, kTypicalSweeps) : run.sweeps;
    const Accelerator* accelerator =
        options.devices != nullptr ? options.devices->choose(options.device, plan, sweeps) : nullptr;
    if (accelerator != nullptr) {
        try {
            if (!gpu_) gpu_ = accelerator->makeSweeper();
            if (gpu_->supports(plan)) return gpu_->run(grid_, run);
        } catch (const DeviceError& error) {
            gpu_.reset();
            if (options.device == Device::Cuda)
                throw DeviceError(
                    text("CUDA failed: ", error.what(), ". Use ", nameOf(Setting::Device), " auto or cpu."));
            options.devices->reportFault(error.what());
        }
        if (options.device == Device::Cuda) {
            throw UsageError(text(nameOf(plan.method).title, " runs on CUDA for two labels only. Use ",
                                  nameOf(Setting::Device), " auto or cpu."));
        }
    }
    return sweep::CpuSweeper().run(grid_, run);
}

}  // namespace tapcut
