#include <opencv2/imgproc.hpp>

#include "app/console.h"
#include "app/saved_energy.h"
#include "core/base/mat_view.h"
#include "core/features/stereo_energy.h"
#include "core/infer/expansion.h"
#include "core/infer/solve.h"
#include "core/io/html_page.h"
#include "core/io/images.h"

namespace tapcut {
namespace {

constexpr int kConfidenceSweeps = 5;  // From the cut, more would change the map by about 0.001 on average.

/// Further ones only shuffle a few undecided pixels.
int defaultIterations(Method method) {
    if (!isMarginal(method)) return kCyclesInTiles;
    return method == Method::Gibbs ? 1000 : 40;
}

/// The probability of a disparity within one pixel of the chosen one.
cv::Mat1f confidenceOf(const Solution& solution) {
    Plane<float> confidence(solution.labels.width(), solution.labels.height());
    const auto last = static_cast<int>(solution.probability.size()) - 1;
    for (size_t i = 0; i < confidence.size(); ++i) {
        for (int d = std::max(solution.labels[i] - 1, 0); d <= std::min(solution.labels[i] + 1, last); ++d)
            confidence[i] += solution.probability[d][i];
    }
    return asMat(confidence).clone();
}

void writeMaps(const Arguments& arguments, const Solution& solution, int disparities) {
    cv::Mat levels;
    asMat(solution.labels).convertTo(levels, disparities <= 256 ? CV_8U : CV_16U);
    writePng(arguments.output, greyImage(levels));
    if (!arguments.confidence.empty())
        writePng(arguments.confidence, probabilityImage(confidenceOf(solution)));
    if (arguments.preview.empty()) return;
    asMat(solution.labels).convertTo(levels, CV_8U, 255.0 / (disparities - 1));
    cv::Mat3b colours;
    cv::applyColorMap(levels, colours, cv::COLORMAP_VIRIDIS);
    writePng(arguments.preview, colourImage(colours));
}

}  // namespace

int runStereo(const Arguments& arguments) {
    std::vector<Path> outputs = savedEnergyFiles(arguments.savedEnergy);
    for (const Path& path : {arguments.output, arguments.confidence, arguments.preview}) {
        if (!path.empty()) requirePngName(outputs.emplace_back(path));
    }
    requireDistinct(outputs, arguments.inputs);
    const cv::Mat3b left = readImage(arguments.inputs[0]);
    const cv::Mat3b right = readImage(arguments.inputs[1]);
    if (left.size() != right.size()) {
        throw FileError(arguments.inputs[1], "is ", right.cols, "x", right.rows, " pixels, but ",
                        arguments.inputs[0].string(), " is ", left.cols, "x", left.rows,
                        ". Give a rectified pair of one size.");
    }
    const Stopwatch watch;
    const int disparities =
        arguments.disparities > 0 ? arguments.disparities : estimateDisparities(left, right);
    const bool wantsConfidence = !arguments.confidence.empty();
    const Method method = arguments.solver.method;
    naming(arguments.inputs[0], [&] {
        requireSolvable(wantsConfidence && !isMarginal(method) ? Method::BeliefPropagation : method,
                        left.cols, left.rows, disparities, 2);
    });
    const auto [energy, temperature] =
        (arguments.paperEnergy ? paperStereoEnergy : filteredStereoEnergy)(left, right, disparities);

    const SolverOptions options = arguments.solverAt(temperature, defaultIterations(method));
    Solution solution = solve(energy, options, wantsConfidence && isMarginal(method));
    if (wantsConfidence && !isMarginal(method)) {
        solution.probability =
            MarginalSolver()
                .solve(energy, arguments.solverAt(temperature, kConfidenceSweeps), &solution.labels)
                .probability;
    }
    const double milliseconds = watch.milliseconds();

    writeMaps(arguments, solution, disparities);
    Json json = toJson(solution.summary);
    json["disparities"] = disparities;
    json["energy"] = evaluate(energy, solution.labels);
    json["solve_ms"] = milliseconds;
    std::string words =
        text("Searched disparities 0 to ", disparities - 1, " in ", fixed(milliseconds / 1000, 2), " s.");
    if (!arguments.savedEnergy.empty()) {
        const std::string command = saveEnergy(arguments.savedEnergy, energy, options);
        json["infer_command"] = command;
        words += "\n" + command;
    }
    printResult(arguments, json, words);
    return 0;
}

}  // namespace tapcut
