#include <opencv2/imgproc.hpp>

#include "app/console.h"
#include "core/base/parallel.h"
#include "core/io/html_page.h"
#include "core/io/images.h"
#include "core/io/model_file.h"
#include "core/learn/evaluation.h"

namespace tapcut {
namespace {

constexpr size_t kMostPictures = 120;
constexpr double kPicturePixels = 120'000;

using Rows = std::vector<std::vector<std::string>>;

struct Case {
    std::string name;
    Scores scores;
    QByteArray picture;
};

/// Missed pixels are blue, wrongly included ones orange, and the rest of the background is dimmed.
QByteArray errorPicture(const cv::Mat3b& image, const Evaluation& evaluation) {
    cv::Mat3b tint = image.clone();
    tint.setTo(0, evaluation.mask == 0);
    tint.setTo(cv::Scalar(255, 130, 0), (evaluation.mask == 0) & (evaluation.truth == kObject));
    tint.setTo(cv::Scalar(0, 140, 255), (evaluation.mask != 0) & (evaluation.truth == kBackground));
    cv::addWeighted(image, 0.35, tint, 0.65, 0, tint);
    cv::resize(tint, tint, scaledToPixels(image.size(), kPicturePixels), 0, 0, cv::INTER_AREA);
    return encode(colourImage(tint), "jpeg");
}

/// Matches the data set's classes to the model's by name, unless they share no names and so go by index.
/// A class that the model lacks counts as its first.
cv::Mat1b modelIndices(const std::vector<std::string>& own, const std::vector<std::string>& model) {
    const auto indexOf = [&](const std::string& name) {
        return static_cast<size_t>(std::ranges::find(model, name) - model.begin());
    };
    const bool byName = std::any_of(own.begin() + 1, own.end(),
                                    [&](const std::string& name) { return indexOf(name) < model.size(); });
    cv::Mat1b table(1, 256, kUnmarked);
    for (int index = 0; index < std::ssize(own); ++index) {
        const size_t found = byName ? indexOf(own[index]) : index;
        table(index) = found < model.size() ? found : 0;
    }
    return table;
}

Json toJson(const Scores& scores, bool clicks) {
    Json json{
        {"iou", scores.iou},     {"boundary_accuracy", scores.boundary}, {"pixel_accuracy", scores.accuracy},
        {"brier", scores.brier}, {"brier_of_mask", scores.hardBrier},    {"ms", scores.milliseconds}};
    if (clicks) json.update({{"clicks_to_85", scores.clicksTo85}, {"clicks_to_90", scores.clicksTo90}});
    return json;
}

Rows tableOf(const std::vector<Case>& cases, bool clicks) {
    Rows rows{{"Image", "IoU", "Boundary", "Pixels", "Brier", "Brier of mask", "ms", "Clicks to 85%",
               "Clicks to 90%"}};
    for (const auto& [name, scores, picture] : cases) {
        rows.push_back({name, fixed(scores.iou, 4), fixed(scores.boundary, 4), fixed(scores.accuracy, 4),
                        fixed(scores.brier, 4), fixed(scores.hardBrier, 4), fixed(scores.milliseconds, 0),
                        fixed(scores.clicksTo85, 2), fixed(scores.clicksTo90, 2)});
    }
    for (std::vector<std::string>& row : rows) row.resize(clicks ? row.size() : row.size() - 2);
    return rows;
}

void writeReport(const Arguments& arguments, std::vector<Case> cases, const Case& mean, bool clicks) {
    std::ranges::stable_sort(
        cases, {}, [](const Case& one) { return std::pair(-one.scores.clicksTo90, one.scores.iou); });
    HtmlPage page(text("Model ", arguments.model, " on ", arguments.inputs[0].string()));
    page.table(tableOf({mean}, clicks));
    page.heading("Worst cases first");
    page.paragraph("Blue was missed, and orange was wrongly included.");
    for (size_t index = 0; index < std::min(cases.size(), kMostPictures); ++index) {
        page.figure(cases[index].picture, "jpeg",
                    text(cases[index].name, ": IoU ", fixed(cases[index].scores.iou, 3)));
    }
    page.heading("Every image");
    page.table(tableOf(cases, clicks));
    page.write(arguments.report);
}

}  // namespace

int runEvaluate(const Arguments& arguments) {
    const std::vector<Simulation>& simulations = arguments.training.simulations;
    if (simulations.size() + (arguments.prompts.empty() ? 0 : 1) > 1)
        throw UsageError("Give prompts or one --simulate, not both.");
    const std::optional<Simulation> simulation =
        simulations.empty() ? std::nullopt : std::optional(simulations[0]);
    std::vector<std::string> problems;
    std::shared_ptr<const Model> model;
    collect(problems, [&] { model = loadModel(arguments.model); });
    DatasetPaths paths = arguments.dataset;
    paths.source = arguments.inputs[0];
    const Dataset dataset(paths, arguments.prompts, problems);
    dataset.check(problems);
    throwIfAny(problems);
    printNotes(dataset.catalog());
    if (!simulation && arguments.prompts.empty() && !model->automatic) {
        throw UsageError(
            "Give prompts, such as --shapes FOLDER or --simulate box, or name a --model that was trained "
            "with no prompt.");
    }
    std::vector<Path> inputs = dataset.files();
    inputs.emplace_back(arguments.model);
    requireDistinct({arguments.report}, inputs);
    if (!arguments.report.empty()) requireWritable(arguments.report);

    std::vector<Case> cases(dataset.size());
    std::optional<ProgressBar> bar(std::in_place);
    std::atomic<int> done = 0;
    const Request request{.solver = arguments.solverAt(1), .temperature = arguments.temperature};
    parallelFor(dataset.size(), [&](int index) {
        LabelledImage image = dataset.load(index);
        if (model->automatic)
            cv::LUT(image.classes, modelIndices(dataset.catalog().classNames(), model->automatic->classes),
                    image.classes);
        const uint64_t seed = randomStream(arguments.solver.seed, index).next();
        if (const auto evaluation =
                naming(image.name, [&] { return evaluateImage(image, simulation, model, request, seed); })) {
            cases[index] = {image.name, evaluation->scores,
                            arguments.report.empty() ? QByteArray() : errorPicture(image.image, *evaluation)};
        }
        bar->show("evaluating", static_cast<double>(++done) / dataset.size());
    });
    bar.reset();
    std::erase_if(cases, [](const Case& one) { return one.name.empty(); });
    if (cases.empty())
        throw FileError(paths.source,
                        "no mask holds an object to simulate prompts for. Check the masks' values.");

    const bool clicks = simulation && simulation->gesture == Gesture::Clicks;
    std::vector<Scores> all;
    Json perImage;
    for (const Case& one : cases) {
        all.push_back(one.scores);
        perImage.emplace_back(Json{{"name", one.name}}).update(toJson(one.scores, clicks));
    }
    const Case mean{text("Mean of ", cases.size()), meanOf(all), {}};
    if (!arguments.report.empty()) writeReport(arguments, cases, mean, clicks);
    Json json = toJson(mean.scores, clicks);
    json["images"] = perImage;
    cases.push_back(mean);
    printResult(arguments, json, alignedTable(tableOf(cases, clicks)));
    return 0;
}

}  // namespace tapcut
