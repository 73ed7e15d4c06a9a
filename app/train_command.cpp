#include "app/chosen_model.h"
#include "app/console.h"
#include "app/interruption.h"
#include "app/options.h"
#include "core/learn/train.h"

namespace tapcut {
namespace {

Json describe(const std::string& name, const EnergyReport& report, double temperature, std::string& words) {
    Json json{{"C", report.c},
              {"objective", report.objective},
              {"rounds", report.rounds},
              {"temperature", temperature}};
    words += text("\n", name, ": ");
    if (report.heldOutScore) json["held_out_score"] = *report.heldOutScore;
    if (report.trainingScore) {
        json["training_score"] = *report.trainingScore;
        words += text("score ", fixed(*report.trainingScore, 3), " on the training images, ");
    }
    if (report.rounds > 0) words += text("C = ", report.c, ", ", report.rounds, " rounds, ");
    words += text("T = ", fixed(temperature, 3));
    return json;
}

void describe(const Trained& trained, Json& json, std::string& words) {
    if (const auto& automatic = trained.model.automatic) {
        json["automatic"] = describe(text(automatic->classes.size(), " classes"), trained.automaticReport,
                                     automatic->temperature, words);
        json["automatic"].update({{"classes", automatic->classes},
                                  {"uses_position", automatic->usesPosition},
                                  {"working_pixels", automatic->workingPixels}});
    }
    for (const auto& [kind, report] : trained.reports) {
        const Recipe& recipe = trained.model.recipes.at(kind);
        Json& entry = json["recipes"][nameOf(kind)] =
            describe(nameOf(kind), report, recipe.temperature, words);
        for (const auto& [group, terms] :
             {std::pair{"unary", &recipe.energy.unary}, {"pairwise", &recipe.energy.pairwise}}) {
            for (const Term& term : *terms) {
                entry[group][term.feature] = term.weight;
                words += text("\n  ", group, " ", term.feature, " ", fixed(term.weight, 4));
            }
        }
    }
}

class TrainCommand final : public Command {
public:
    void addOptions(CLI::App* app) override {
        addPaths(app, "DATASET", inputs_, kDatasetHelp)->required();
        addPath(app, "-o,--output", output_, "The model file")->required();
        addChoice(app, "--objective", training_.energy.objective,
                  {{"margin", Objective::Margin},
                   {"slack", Objective::Slack},
                   {"zero-one", Objective::ZeroOne},
                   {"margin+loss", Objective::MarginLoss},
                   {"slack+loss", Objective::SlackLoss},
                   {"pseudolikelihood", Objective::Pseudolikelihood},
                   {"unary", Objective::Unary}},
                  "By default margin+loss");
        addChoice(app, "--features", training_.features,
                  {{"basic", FeatureSet::Basic}, {"paper", FeatureSet::Paper}, {"all", FeatureSet::All}},
                  "By default all");
        app->add_option("-C", training_.energy.c, "The price of slack; by default chosen on held-out images")
            ->check(within(1e-6, 1e9));
        app->add_option("--C2", training_.energy.c2,
                        "The price of loss in the +loss objectives; by default 10 C")
            ->check(within(1e-6, 1e12));
        app->add_option("--examples", training_.examples, "Simulated prompts of each kind for the networks")
            ->check(within(1, 1e5));
        app->add_option("--model", model_, "The model whose networks are tuned: default, classic or a file")
            ->type_name("MODEL");
        app->add_flag("--from-scratch", training_.fromScratch,
                      "Train new networks of that model's kind instead");
        app->add_option("--rough", rough_,
                        "A further data set, whose outlines show what an object is but not where its edge "
                        "lies; repeatable")
            ->type_name("DATASET")
            ->allow_extra_args(false);
        addDataset(app, dataset_);
        addPrompts(app, prompts_);
        addSimulations(app, training_.simulations);
    }

    void run() override {
        Training training = training_;
        const bool automatic = prompts_.empty() && training.simulations.empty();
        const Stopwatch watch;
        std::vector<std::string> problems;
        ChosenModel start;
        collect(problems, [&] {
            start = chooseModel(
                model_, [&](const Model&) { return !automatic && training.features == FeatureSet::All; });
            if (std::ranges::any_of(start.model->recipes,
                                    [](const auto& entry) { return entry.second.boundary.empty(); }))
                throw FileError(model_, "has no networks to tune. Leave --model out.");
        });
        std::vector<Path> folders = inputs_;
        folders.insert(folders.end(), rough_.begin(), rough_.end());
        std::vector<Dataset> datasets;
        for (const Path& folder : folders) {
            DatasetPaths paths = dataset_;
            paths.source = folder;
            paths.rough = datasets.size() >= inputs_.size();
            datasets.emplace_back(paths, prompts_, problems).check(problems);
            if (automatic && datasets.back().catalog().classNames() != datasets[0].catalog().classNames()) {
                problems.push_back(text(folder.string(), ": has other classes than ", inputs_[0].string(),
                                        ". Give both the same list with --labels."));
            }
        }
        throwIfAny(problems);
        for (const Dataset& dataset : datasets) printNotes(dataset.catalog().notes);
        for (const Dataset& dataset : datasets) requireDistinct({output_}, dataset.files());
        requireDistinct({output_}, {model_});
        requireWritable(output_);

        const Cancel interrupted = cancelOnInterruption();  // What has been learned by then is kept.
        std::optional<ProgressBar> bar(std::in_place);
        training.start = start.model.get();
        training.seed = solver.options.seed;
        training.watchers = {
            [&](const std::string& step, double share) { bar->show(step, share); }, {}, interrupted};
        const std::vector<LabelledImage> images = loadForTraining(datasets, !automatic);
        if (!automatic && training.simulations.empty() &&
            std::ranges::all_of(images, [](const LabelledImage& image) { return image.given.empty(); })) {
            throw FileError(prompts_.shapes, "holds no shapes. Draw some, or use --simulate.");
        }
        Trained trained =
            naming(inputs_[0], [&] { return train(images, datasets[0].catalog().classNames(), training); });
        bar.reset();
        if (trained.empty())
            throw Error(
                text("Interrupted before anything was learned; ", output_.string(), " was not written."));

        if (start.name != "default" && start.name != "classic")
            trained.model.recipes.insert(start.model->recipes.begin(), start.model->recipes.end());
        writeFile(output_, encodeModel(trained.model));
        const double seconds = watch.milliseconds() / 1000;
        Json result{{"model", output_.string()},
                    {"start", start.name},
                    {"interrupted", interrupted.requested()},
                    {"seconds", seconds}};
        std::string words =
            text(interrupted.requested() ? "Interrupted. Wrote the best model so far to " : "Wrote ",
                 output_.string(), " after ", fixed(seconds, 1), " s.");
        describe(trained, result, words);
        print(result, words);
    }

private:
    std::vector<Path> inputs_;
    DatasetPaths dataset_;
    PromptPaths prompts_;
    Training training_;
    Path output_;
    std::string model_;
    std::vector<std::string> rough_;
};

}  // namespace

std::unique_ptr<Command> trainCommand() {
    return std::make_unique<TrainCommand>();
}

}  // namespace tapcut
