#include <opencv2/imgproc.hpp>

#include "app/console.h"
#include "app/options.h"
#include "core/base/mat_view.h"
#include "core/edit/labelling.h"
#include "core/infer/comparison.h"
#include "core/io/files/html_page.h"
#include "core/io/images/decode.h"
#include "core/io/images/encode.h"
#include "core/io/models/named_models.h"

namespace tapcut {
namespace {

constexpr double kBrightestError = 0.25;

using Rows = std::vector<std::vector<std::string>>;

Bytes picture(const cv::Mat1f& values, double brightest, bool inColour) {
    cv::Mat levels;
    values.convertTo(levels, CV_8U, 255 / brightest);
    const double scale = 720.0 / std::max(levels.cols, levels.rows);
    if (scale < 1 || scale > 2) {
        cv::resize(levels, levels, {cvCeil(levels.cols * scale), cvCeil(levels.rows * scale)}, 0, 0,
                   scale < 1 ? cv::INTER_AREA : cv::INTER_NEAREST);
    }
    if (inColour) cv::applyColorMap(levels, levels, cv::COLORMAP_INFERNO);
    return encode({levels}, "png");
}

/// For two labels this is the object's probability.
Bytes meanLabelPicture(const std::vector<Plane<float>>& probability) {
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

class CompareCommand final : public Command {
public:
    void addOptions(CLI::App* app) override {
        addPath(app, "IMAGE", image_, "An image to go with prompts; or give --unary and --edges");
        addPath(app, "--report", report_, "An HTML page of maps and curves");
        app->add_option("--samples", samples_, "Sweeps in each of the two reference chains")
            ->check(within(10, 1e9));
        app->add_option("--model", model_, "By default grabcut, the paper's energy")->type_name("MODEL");
        addEnergy(app, files_, false);
        addPage(app, page_);
        addPrompts(app, prompts_);
        addSolver(app, solver, false);
    }

    void run() override {
        const auto [energy, temperature] = energyToCompare();
        if (!report_.empty()) requireWritable(report_);
        const SolverOptions options = solver.at(temperature, 200);

        std::optional<ProgressBar> bar(std::in_place);
        const Comparison comparison =
            compareMethods(energy, options, samples_, [&](double share) { bar->show("comparing", share); });
        bar.reset();

        Json result{{"temperature", options.temperature},
                    {"iterations", options.iterations},
                    {"samples", samples_},
                    {"chain_distance", comparison.chainDistance}};
        Rows rows{{"Method", "Error (%)", "ms per 100 sweeps", "Still moving (%)"}};
        for (const MethodResult& one : comparison.methods) {
            const double error = one.curve.back().error;
            result["methods"][nameOf(one.method).option] = {
                {"error", error}, {"ms_per_100_sweeps", one.millisecondsPer100}, {"moving", one.movingShare}};
            rows.push_back({nameOf(one.method).title, fixed(100 * error, 2), fixed(one.millisecondsPer100, 1),
                            fixed(100 * one.movingShare, 3)});
        }
        const std::string setting =
            text(energy.width(), "x", energy.height(), " pixels, ", energy.labels(),
                 " labels, T = ", options.temperature, ", ", options.iterations,
                 " sweeps.\nThe reference is two Gibbs chains of ", samples_, " sweeps, which differ by ",
                 fixed(100 * comparison.chainDistance, 2), "%.");
        if (!report_.empty()) writeReport(report_, comparison, rows, setting);
        print(result, setting + "\n\n" + alignedTable(rows));
    }

private:
    /// With its temperature.
    std::pair<Energy, float> energyToCompare() const {
        if (image_.empty() == files_.unary.empty() || image_.empty() != prompts_.empty())
            throw UsageError("Give an image and a prompt, or else --unary and --edges.");
        if (image_.empty()) {
            requireDistinct({report_}, {files_.unary, files_.edges, files_.pairs});
            return {readEnergy(files_), 1};
        }
        const PromptFiles prompts(prompts_);
        std::vector<Path> inputs = prompts.filesFor(image_);
        inputs.insert(inputs.end(), {image_, model_});
        requireDistinct({report_}, inputs);
        const cv::Mat3b image = readImage(image_, page_);
        const std::vector<LabelledPrompts> shapes = prompts.read(image_, image.size());
        if (shapes.size() != 1)
            throw FileError(prompts_.shapes, "holds ", shapes.size(),
                            " shapes, and each has its own energy. Keep one.");
        Labelling result = labelImage(image, {loadModel(model_)}, {{shapes[0].prompts}}, {.energy = true});
        return {std::move(*result.energy), result.temperature};
    }

    Path image_;
    int page_ = 0;
    PromptPaths prompts_;
    std::string model_ = "grabcut";
    EnergyFiles files_;
    Path report_;
    int samples_ = 10000;
};

}  // namespace

std::unique_ptr<Command> compareCommand() {
    return std::make_unique<CompareCommand>();
}

}  // namespace tapcut
