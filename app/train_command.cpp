#include <csignal>

#include "app/console.h"
#include "core/io/html_page.h"
#include "core/io/model_file.h"

namespace tapcut {
namespace {

std::atomic<bool> interrupted = false;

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

}  // namespace

int runTrain(const Arguments& arguments) {
    Training training = arguments.training;
    const bool automatic = arguments.prompts.empty() && training.simulations.empty();
    const Stopwatch watch;
    std::vector<std::string> problems;
    std::shared_ptr<const Model> start;
    collect(problems, [&] {
        if (!arguments.fromScratch) start = loadModel(arguments.model);
        if (start && arguments.model != "default" &&
            std::ranges::any_of(start->recipes,
                                [](const auto& entry) { return entry.second.boundary.empty(); })) {
            throw FileError(arguments.model, "has no networks to tune. Leave --model out.");
        }
    });
    std::vector<Dataset> datasets;
    for (const Path& folder : arguments.inputs) {
        DatasetPaths paths = arguments.dataset;
        paths.source = folder;
        datasets.emplace_back(paths, arguments.prompts, problems).check(problems);
        if (automatic && datasets.back().catalog().classNames() != datasets[0].catalog().classNames()) {
            problems.push_back(text(folder.string(), ": has other classes than ",
                                    arguments.inputs[0].string(),
                                    ". Give both the same list with --labels."));
        }
    }
    throwIfAny(problems);
    for (const Dataset& dataset : datasets) printNotes(dataset.catalog());
    for (const Dataset& dataset : datasets) requireDistinct({arguments.output}, dataset.files());
    requireDistinct({arguments.output}, {arguments.model});
    requireWritable(arguments.output);

    // The first Ctrl+C keeps what has been learned; the second ends the program as usual.
    std::signal(SIGINT, [](int) {
        interrupted = true;
        std::signal(SIGINT, SIG_DFL);
    });
    std::optional<ProgressBar> bar(std::in_place);
    training.start = start.get();
    training.seed = arguments.solver.seed;
    training.watchers = {
        [&](const std::string& step, double share) { bar->show(step, share); }, {}, Cancel(interrupted)};
    const std::vector<LabelledImage> images = loadForTraining(datasets, !automatic);
    if (!automatic && training.simulations.empty() &&
        std::ranges::all_of(images, [](const LabelledImage& image) { return image.given.empty(); })) {
        throw FileError(arguments.prompts.shapes, "holds no shapes. Draw some, or use --simulate.");
    }
    Trained trained = naming(arguments.inputs[0],
                             [&] { return train(images, datasets[0].catalog().classNames(), training); });
    bar.reset();
    if (trained.empty())
        throw Error(text("Interrupted before anything was learned; ", arguments.output.string(),
                         " was not written."));

    if (start && arguments.model != "default")
        trained.model.recipes.insert(start->recipes.begin(), start->recipes.end());
    writeFile(arguments.output, encodeModel(trained.model));
    const double seconds = watch.milliseconds() / 1000;
    Json json{
        {"model", arguments.output.string()}, {"interrupted", interrupted.load()}, {"seconds", seconds}};
    std::string words = text(interrupted ? "Interrupted. Wrote the best model so far to " : "Wrote ",
                             arguments.output.string(), " after ", fixed(seconds, 1), " s.");
    describe(trained, json, words);
    printResult(arguments, json, words);
    return 0;
}

}  // namespace tapcut
