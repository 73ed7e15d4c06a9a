#include <opencv2/imgproc.hpp>

#include "app/console.h"
#include "core/base/mat_view.h"
#include "core/infer/comparison.h"
#include "core/io/html_page.h"
#include "core/io/images.h"
#include "core/io/model_file.h"
#include "core/segment/labelling.h"

namespace tapcut {
namespace {

constexpr double kBrightestError = 0.25;

using Rows = std::vector<std::vector<std::string>>;

Scene energyToCompare(const Arguments& arguments) {
    const EnergyFiles& files = arguments.energy;
    if (arguments.inputs.empty() == files.unary.empty() ||
        arguments.inputs.empty() != arguments.prompts.empty()) {
        throw UsageError("Give an image and a prompt, or else --unary and --edges.");
    }
    if (arguments.inputs.empty()) {
        requireDistinct({arguments.report}, {files.unary, files.edges, files.pairs});
        return {{}, readEnergy(files), 1};
    }
    const Path& path = arguments.inputs[0];
    const PromptFiles prompts(arguments.prompts);
    std::vector<Path> inputs = prompts.filesFor(path);
    inputs.insert(inputs.end(), {whereStored(path).file, arguments.model});
    requireDistinct({arguments.report}, inputs);
    const cv::Mat3b image = readImage(path, arguments.page);
    const std::vector<LabelledPrompts> shapes = prompts.read(path, image.size());
    if (shapes.size() != 1)
        throw FileError(arguments.prompts.shapes, "holds ", shapes.size(),
                        " shapes, and each has its own energy. Keep one.");
    Labelling result = labelImage(image, loadModel(arguments.model), {{shapes[0].prompts}}, {}, true);
    return {{}, std::move(*result.energy), result.temperature};
}

QByteArray picture(const cv::Mat1f& values, double brightest, bool inColour) {
    cv::Mat levels;
    values.convertTo(levels, CV_8U, 255 / brightest);
    const double scale = 720.0 / std::max(levels.cols, levels.rows);
    if (scale < 1 || scale > 2) {
        cv::resize(levels, levels, {cvCeil(levels.cols * scale), cvCeil(levels.rows * scale)}, 0, 0,
                   scale < 1 ? cv::INTER_AREA : cv::INTER_NEAREST);
    }
    if (inColour) cv::applyColorMap(levels, levels, cv::COLORMAP_INFERNO);
    return encode(inColour ? colourImage(levels) : greyImage(levels), "png");
}

/// For two labels this is the object's probability.
QByteArray meanLabelPicture(const std::vector<Plane<float>>& probability) {
    cv::Mat1f mean(probability[0].height(), probability[0].width(), 0.0F);
    for (size_t label = 1; label < probability.size(); ++label)
        mean += asMat(probability[label]) * static_cast<double>(label);
    return picture(mean, std::max(static_cast<double>(probability.size()) - 1, 1.0), false);
}

void writeReport(const Path& path, const Comparison& comparison, const Rows& rows,
                 const std::string& setting) {
    HtmlPage page("Marginal methods compared");
    page.paragraph(setting);
    page.table(rows);
    page.heading("Error as the sweeps go on");
    std::vector<Curve> bySweeps;
    std::vector<Curve> byTime;
    for (const MethodResult& result : comparison.methods) {
        bySweeps.push_back({nameOf(result.method).title, {}});
        byTime.push_back(bySweeps.back());
        for (const Checkpoint& point : result.curve) {
            bySweeps.back().points.emplace_back(point.sweeps, 100 * point.error);
            byTime.back().points.emplace_back(point.milliseconds, 100 * point.error);
        }
    }
    page.chart(bySweeps, "Sweeps", "Error (%)");
    page.chart(byTime, "Milliseconds", "Error (%)");
    page.heading(comparison.reference.size() == 2 ? "Probability of the object" : "Mean label");
    page.figure(meanLabelPicture(comparison.reference), "png", "Reference");
    for (const MethodResult& result : comparison.methods)
        page.figure(meanLabelPicture(result.probability), "png", nameOf(result.method).title);
    page.heading("Errors");
    page.paragraph(
        text("Black is no error, and the brightest yellow is ", 100 * kBrightestError, "% or more."));
    for (const MethodResult& result : comparison.methods) {
        page.figure(picture(asMat(result.errors), kBrightestError, true), "png",
                    text(nameOf(result.method).title, ": ", fixed(100 * result.curve.back().error, 2), "%"));
    }
    page.write(path);
}

}  // namespace

int runCompare(const Arguments& arguments) {
    const Scene scene = energyToCompare(arguments);
    if (!arguments.report.empty()) requireWritable(arguments.report);
    const SolverOptions options = arguments.solverAt(scene.temperature, 200);
    const int samples = arguments.samples.value_or(10000);
    std::optional<ProgressBar> bar(std::in_place);
    const Comparison comparison =
        compareMethods(scene.energy, options, samples, [&](double share) { bar->show("comparing", share); });
    bar.reset();

    Json json{{"temperature", options.temperature},
              {"iterations", options.iterations},
              {"samples", samples},
              {"chain_distance", comparison.chainDistance}};
    Rows rows{{"Method", "Error (%)", "ms per 100 sweeps", "Still moving (%)"}};
    for (const MethodResult& result : comparison.methods) {
        const double error = result.curve.back().error;
        json["methods"][nameOf(result.method).option] = {{"error", error},
                                                         {"ms_per_100_sweeps", result.millisecondsPer100},
                                                         {"moving", result.movingShare}};
        rows.push_back({nameOf(result.method).title, fixed(100 * error, 2),
                        fixed(result.millisecondsPer100, 1), fixed(100 * result.movingShare, 3)});
    }
    const std::string setting =
        text(scene.energy.width(), "x", scene.energy.height(), " pixels, ", scene.energy.labels(),
             " labels, T = ", options.temperature, ", ", options.iterations,
             " sweeps.\nThe reference is two Gibbs chains of ", samples, " sweeps, which differ by ",
             fixed(100 * comparison.chainDistance, 2), "%.");
    if (!arguments.report.empty()) writeReport(arguments.report, comparison, rows, setting);
    printResult(arguments, json, setting + "\n\n" + alignedTable(rows));
    return 0;
}

}  // namespace tapcut
