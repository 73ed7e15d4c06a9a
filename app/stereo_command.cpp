#include <opencv2/imgproc.hpp>

#include "app/console.h"
#include "app/options.h"
#include "app/saved_energy.h"
#include "core/base/mat_view.h"
#include "core/infer/expansion.h"
#include "core/infer/solve.h"
#include "core/io/images/decode.h"
#include "core/io/images/encode.h"
#include "core/stereo/stereo_energy.h"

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

class StereoCommand final : public Command {
public:
    void addOptions(CLI::App* app) override {
        addPaths(app, "IMAGES", inputs_, "The left and the right image")->required()->expected(2);
        addPath(app, "-o,--output", output_, "Whole pixels of disparity, as a PNG")->required();
        addPath(app, "--confidence", confidence_,
                "The probability of being within one pixel, as a 16-bit PNG");
        addPath(app, "--preview", preview_, "The disparities in colour, as a PNG");
        addPath(app, "--save-energy", savedEnergy_,
                "A folder for the arrays that tapcut infer and compare take");
        app->add_option("--disparities", disparities_, "Search from 0 to this less one; by default estimated")
            ->check(within(2, kMaxLabels));
        addChoice(app, "--energy", paperEnergy_, {{"default", false}, {"paper", true}},
                  "paper is the mean-field paper's");
        addSolver(app, solver);
    }

    void run() override {
        std::vector<Path> outputs = savedEnergyFiles(savedEnergy_);
        for (const Path& path : {output_, confidence_, preview_}) {
            if (!path.empty()) requirePngName(outputs.emplace_back(path));
        }
        requireDistinct(outputs, inputs_);
        const cv::Mat3b left = readImage(inputs_[0]);
        const cv::Mat3b right = readImage(inputs_[1]);
        if (left.size() != right.size()) {
            throw FileError(inputs_[1], "is ", right.cols, "x", right.rows, " pixels, but ",
                            inputs_[0].string(), " is ", left.cols, "x", left.rows,
                            ". Give a rectified pair of one size.");
        }
        const Stopwatch watch;
        const int disparities = disparities_ > 0 ? disparities_ : estimateDisparities(left, right);
        const bool wantsConfidence = !confidence_.empty();
        const Method method = solver.options.method;
        naming(inputs_[0], [&] {
            requireSolvable(wantsConfidence && !isMarginal(method) ? Method::BeliefPropagation : method,
                            left.cols, left.rows, disparities, 2);
        });
        const auto [energy, temperature] =
            (paperEnergy_ ? paperStereoEnergy : filteredStereoEnergy)(left, right, disparities);

        const SolverOptions options = solver.at(temperature, defaultIterations(method));
        Solution solution = solve(energy, options, wantsConfidence && isMarginal(method));
        if (wantsConfidence && !isMarginal(method)) {
            solution.probability =
                MarginalSolver()
                    .solve(energy, solver.at(temperature, kConfidenceSweeps), &solution.labels)
                    .probability;
        }
        const double milliseconds = watch.milliseconds();

        writeMaps(solution, disparities);
        Json result = toJson(solution.summary);
        result["disparities"] = disparities;
        result["energy"] = evaluate(energy, solution.labels);
        result["solve_ms"] = milliseconds;
        std::string words =
            text("Searched disparities 0 to ", disparities - 1, " in ", fixed(milliseconds / 1000, 2), " s.");
        if (!savedEnergy_.empty()) {
            const std::string command = saveEnergy(savedEnergy_, energy, options);
            result["infer_command"] = command;
            words += "\n" + command;
        }
        print(result, words);
    }

private:
    void writeMaps(const Solution& solution, int disparities) const {
        cv::Mat levels;
        asMat(solution.labels).convertTo(levels, disparities <= 256 ? CV_8U : CV_16U);
        writePng(output_, {levels});
        if (!confidence_.empty()) writePng(confidence_, probabilityImage(confidenceOf(solution)));
        if (preview_.empty()) return;
        asMat(solution.labels).convertTo(levels, CV_8U, 255.0 / (disparities - 1));
        cv::Mat3b colours;
        cv::applyColorMap(levels, colours, cv::COLORMAP_VIRIDIS);
        writePng(preview_, {colours});
    }

    std::vector<Path> inputs_;
    Path output_;
    Path confidence_;
    Path preview_;
    Path savedEnergy_;
    int disparities_ = 0;
    bool paperEnergy_ = false;
};

}  // namespace

std::unique_ptr<Command> stereoCommand() {
    return std::make_unique<StereoCommand>();
}

}  // namespace tapcut
