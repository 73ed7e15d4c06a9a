#include "app/console.h"
#include "app/options.h"
#include "core/infer/solve.h"

namespace tapcut {
namespace {

class InferCommand final : public Command {
public:
    void addOptions(CLI::App* app) override {
        addEnergy(app, files_, true);
        addPath(app, "-o,--output", output_, "(H, W) labels, as .npy");
        addPath(app, "--probability", probability_, "(H, W, K) probabilities, as .npy");
        addSolver(app, solver);
    }

    void run() override {
        requireDistinct({output_, probability_}, {files_.unary, files_.edges, files_.pairs});
        const Energy energy = readEnergy(files_);

        const Stopwatch watch;
        const Solution solution =
            naming(files_.edges, [&] { return solve(energy, solver.at(1), !probability_.empty()); });
        const double milliseconds = watch.milliseconds();

        if (!output_.empty()) writeLabels(output_, solution.labels);
        if (!probability_.empty()) writePlanes(probability_, solution.probability);
        const Summary& summary = solution.summary;
        const double value = evaluate(energy, solution.labels);
        Json result = toJson(summary);
        result["energy"] = value;
        result["solve_ms"] = milliseconds;
        print(result, text("Energy ", fixed(value, 4), ". ", nameOf(summary.method).title,
                           summary.stop == Stop::Converged ? " converged" : " stopped", " after iteration ",
                           summary.iterations, ", in ", fixed(milliseconds, 1), " ms on the ",
                           summary.onGpu ? "GPU." : "CPU."));
    }

private:
    EnergyFiles files_;
    Path output_;
    Path probability_;
};

}  // namespace

std::unique_ptr<Command> inferCommand() {
    return std::make_unique<InferCommand>();
}

}  // namespace tapcut
