#include "app/console.h"
#include "core/infer/solve.h"
#include "core/io/html_page.h"

namespace tapcut {

int runInfer(const Arguments& arguments) {
    const EnergyFiles& files = arguments.energy;
    requireDistinct({arguments.output, arguments.probability}, {files.unary, files.edges, files.pairs});
    const Energy energy = readEnergy(files);

    const Stopwatch watch;
    const Solution solution = naming(
        files.edges, [&] { return solve(energy, arguments.solverAt(1), !arguments.probability.empty()); });
    const double milliseconds = watch.milliseconds();

    if (!arguments.output.empty()) writeLabels(arguments.output, solution.labels);
    if (!arguments.probability.empty()) writePlanes(arguments.probability, solution.probability);
    const Summary& summary = solution.summary;
    const double value = evaluate(energy, solution.labels);
    Json json = toJson(summary);
    json["energy"] = value;
    json["solve_ms"] = milliseconds;
    printResult(arguments, json,
                text("Energy ", fixed(value, 4), ". ", nameOf(summary.method).title,
                     summary.stop == Stop::Converged ? " converged" : " stopped", " after iteration ",
                     summary.iterations, ", in ", fixed(milliseconds, 1), " ms on the ",
                     summary.onGpu ? "GPU." : "CPU."));
    return 0;
}

}  // namespace tapcut
