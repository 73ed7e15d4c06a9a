#include <opencv2/imgproc.hpp>

#include "app/chosen_model.h"
#include "app/console.h"
#include "app/options.h"
#include "core/io/files/html_page.h"
#include "core/io/images/decode.h"
#include "core/io/images/encode.h"
#include "core/learn/evaluate/evaluation.h"

namespace tapcut {
namespace {

constexpr size_t kMostPictures = 120;
constexpr double kPicturePixels = 120'000;

using Rows = std::vector<std::vector<std::string>>;

struct Case {
    std::string name;
    Scores scores;
    Bytes picture;
};

/// Missed pixels are blue, wrongly included ones orange, and the rest of the background is dimmed.
Bytes errorPicture(const cv::Mat3b& image, const Evaluation& evaluation) {
    cv::Mat3b tint = image.clone();
    tint.setTo(0, evaluation.mask == 0);
    tint.setTo(cv::Scalar(255, 130, 0), (evaluation.mask == 0) & (evaluation.truth == kObject));
    tint.setTo(cv::Scalar(0, 140, 255), (evaluation.mask != 0) & (evaluation.truth == kBackground));
    cv::addWeighted(image, 0.35, tint, 0.65, 0, tint);
    cv::resize(tint, tint, scaledToPixels(image.size(), kPicturePixels), 0, 0, cv::INTER_AREA);
    return encode({tint}, "jpeg");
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

void writeReport(const Path& path, const std::string& title, std::vector<Case> cases, const Case& mean,
                 bool clicks) {
    std::ranges::stable_sort(
        cases, {}, [](const Case& one) { return std::pair(-one.scores.clicksTo90, one.scores.iou); });
    HtmlPage page(title);
    page.table(tableOf({mean}, clicks));
    page.heading("Worst cases first");
    page.paragraph("Blue was missed, and orange was wrongly included.");
    for (size_t index = 0; index < std::min(cases.size(), kMostPictures); ++index) {
        page.figure(cases[index].picture, "jpeg",
                    text(cases[index].name, ": IoU ", fixed(cases[index].scores.iou, 3)));
    }
    page.heading("Every image");
    page.table(tableOf(cases, clicks));
    page.write(path);
}

class EvaluateCommand final : public Command {
public:
    void addOptions(CLI::App* app) override {
        addPath(app, "DATASET", paths_.source, kDatasetHelp)->required();
        addPath(app, "--report", report_, "An HTML page, with the worst cases first");
        addModel(app, model_);
        addDataset(app, paths_);
        addPrompts(app, prompts_);
        addSimulations(app, simulations_);
        addSolver(app, solver);
    }

    void run() override {
        if (simulations_.size() + (prompts_.empty() ? 0 : 1) > 1)
            throw UsageError("Give prompts or one --simulate, not both.");
        const std::optional<Simulation> simulation =
            simulations_.empty() ? std::nullopt : std::optional(simulations_[0]);
        std::vector<std::string> problems;
        ChosenModel chosen;
        collect(problems, [&] {
            chosen = chooseModel(
                model_, [&](const Model& own) { return simulation || asksForObjects(prompts_, own); });
        });
        const std::shared_ptr<const Model>& model = chosen.model;

        const Dataset dataset(paths_, prompts_, problems);
        dataset.check(problems);
        throwIfAny(problems);
        printNotes(dataset.catalog().notes);
        if (!simulation && prompts_.empty() && !model->automatic) {
            throw UsageError(
                "Give prompts, such as --shapes FOLDER or --simulate box, or name a --model that was trained "
                "with no prompt.");
        }
        std::vector<Path> inputs = dataset.files();
        inputs.emplace_back(model_);
        requireDistinct({report_}, inputs);
        if (!report_.empty()) requireWritable(report_);

        std::vector<Case> cases(dataset.size());
        std::optional<ProgressBar> bar(std::in_place);
        std::atomic<int> done = 0;
        const SolveSettings settings{model, {.solver = solver.at(1), .temperature = solver.temperature}};
        collectInParallel(dataset.size(), problems, [&](int index) {
            // The truths and the scores' planes come on top of a segmentation's.
            const MemoryShare share =
                shareMemoryFor(dataset.catalog().entries[index].image, 2 * kBytesToSegment);
            LabelledImage image = dataset.load(index);
            if (model->automatic)
                cv::LUT(image.classes,
                        modelIndices(dataset.catalog().classNames(), model->automatic->classes),
                        image.classes);
            const uint64_t seed = randomStream(solver.options.seed, index).next();
            if (const auto evaluation =
                    naming(image.name, [&] { return evaluateImage(image, simulation, settings, seed); })) {
                cases[index] = {image.name, evaluation->scores,
                                report_.empty() ? Bytes() : errorPicture(image.image, *evaluation)};
            }
            bar->show("evaluating", static_cast<double>(++done) / dataset.size());
        });
        bar.reset();
        throwIfAny(problems);
        std::erase_if(cases, [](const Case& one) { return one.name.empty(); });
        if (cases.empty())
            throw FileError(paths_.source,
                            "no mask holds an object to simulate prompts for. Check the masks' values.");

        const bool clicks = simulation && simulation->gesture == Gesture::Clicks;
        std::vector<Scores> all;
        Json perImage;
        for (const Case& one : cases) {
            all.push_back(one.scores);
            perImage.emplace_back(Json{{"name", one.name}}).update(toJson(one.scores, clicks));
        }
        const Case mean{text("Mean of ", cases.size()), meanOf(all), {}};
        if (!report_.empty())
            writeReport(report_, text("Model ", chosen.name, " on ", paths_.source.string()), cases, mean,
                        clicks);
        Json result = toJson(mean.scores, clicks);
        result["model"] = chosen.name;
        result["images"] = perImage;
        cases.push_back(mean);
        print(result, alignedTable(tableOf(cases, clicks)));
    }

private:
    DatasetPaths paths_;
    PromptPaths prompts_;
    std::vector<Simulation> simulations_;
    std::string model_;
    Path report_;
};

}  // namespace

std::unique_ptr<Command> evaluateCommand() {
    return std::make_unique<EvaluateCommand>();
}

}  // namespace tapcut
