#include "app/arguments.h"

#include <CLI/CLI.hpp>
#include <charconv>

#include "core/infer/sweep/cpu_sweeper.h"
#include "gpu/cuda.h"

namespace tapcut {
namespace {

constexpr double kFarthest = 1e8;

std::vector<double> numbersIn(const std::string& option, const std::string& value, char separator,
                              const char* form) {
    std::vector<double> numbers;
    for (std::string part : CLI::detail::split(value, separator)) {
        CLI::detail::trim(part);
        double number = 0;
        const auto [end, error] = std::from_chars(part.data(), part.data() + part.size(), number);
        if (error != std::errc() || end != part.data() + part.size() || !(std::abs(number) < kFarthest)) {
            throw UsageError(text(option, " ", value, ": write it as ", form, "."));
        }
        numbers.push_back(number);
    }
    return numbers;
}

/// An option whose value is a list of numbers. `take` returns false if it cannot use them.
CLI::Option* addNumbers(CLI::App* app, const std::string& option, const char* form, char separator,
                        const std::string& help,
                        const std::function<bool(const std::vector<double>&)>& take) {
    const auto parse = [=](const std::string& value) {
        if (!take(numbersIn(option, value, separator, form)))
            throw UsageError(text(option, " ", value, ": write it as ", form, "."));
    };
    return app->add_option_function<std::string>(option, parse, help)->type_name(form);
}

template <class T>
CLI::Option* addChoice(CLI::App* app, const std::string& option, T& target,
                       const std::vector<std::pair<std::string, T>>& choices, const std::string& help) {
    std::vector<std::string> names;
    for (const auto& choice : choices) names.push_back(choice.first);
    const auto take = [&target, choices](const std::string& name) {
        target = std::ranges::find(choices, name, &std::pair<std::string, T>::first)->second;
    };
    return app->add_option_function<std::string>(option, take, help)
        ->check(CLI::IsMember(names))
        ->type_name("");
}

CLI::Option* addPath(CLI::App* app, const std::string& option, Path& target, const std::string& help) {
    return app
        ->add_option_function<std::string>(
            option, [&target](const std::string& value) { target = value; }, help)
        ->type_name("PATH");
}

CLI::Option* addInputs(CLI::App* app, const std::string& name, Arguments& arguments,
                       const std::string& help) {
    const auto take = [&arguments](const std::vector<std::string>& values) {
        arguments.inputs.assign(values.begin(), values.end());
    };
    return app->add_option_function<std::vector<std::string>>(name, take, help)->type_name("PATH");
}

CLI::Validator within(double lowest, double highest) {
    return {[=](const std::string& value) {
                double number = 0;
                const bool fits =
                    CLI::detail::lexical_cast(value, number) && number >= lowest && number <= highest;
                return fits ? std::string() : text(value, " is not a number from ", lowest, " to ", highest);
            },
            ""};
}

void addPrompts(CLI::App* app, PromptPaths& prompts) {
    Prompts& literal = prompts.literal;
    std::vector<CLI::Option*> options = {
        addPath(app, "--scribbles", prompts.scribbles,
                "White (object) and black (background) strokes on a transparent image"),
        addPath(app, "--shapes", prompts.shapes, "A labelme file; each shape is the prompt of one object"),
        addPath(app, "--mask", prompts.mask, "A rough mask or probability map, to snap to the image's edges"),
        addNumbers(app, "--box", "X,Y,W,H", ',', "The object lies inside this box",
                   [&literal](const std::vector<double>& n) {
                       if (n.size() != 4 || n[2] <= 0 || n[3] <= 0) return false;
                       literal.box = cv::Rect(cv::Point(cvFloor(n[0]), cvFloor(n[1])),
                                              cv::Point(cvCeil(n[0] + n[2]), cvCeil(n[1] + n[3])));
                       return true;
                   }),
        addNumbers(app, "--polygon", "X,Y,X,Y,X,Y,...", ',', "A rough outline of three or more points",
                   [&literal](const std::vector<double>& n) {
                       for (size_t i = 0; i + 1 < n.size(); i += 2)
                           literal.polygon.emplace_back(n[i], n[i + 1]);
                       return n.size() >= 6 && n.size() % 2 == 0;
                   })};
    for (const uint8_t label : {kObject, kBackground}) {
        const auto take = [&literal, label](const std::vector<double>& n) {
            if (n.size() == 2) literal.clicks.push_back({{cvFloor(n[0]), cvFloor(n[1])}, label});
            return n.size() == 2;
        };
        options.push_back(addNumbers(app, label == kObject ? "--click" : "--background-click", "X,Y", ',',
                                     label == kObject ? "A point on the object; repeatable"
                                                      : "A point off the object; repeatable",
                                     take)
                              ->trigger_on_parse());
    }
    for (CLI::Option* option : options) option->group("Prompts");
}

void addSolver(CLI::App* app, Arguments& arguments, bool withMethod = true) {
    SolverOptions& solver = arguments.solver;
    std::vector<std::pair<std::string, Method>> methods;
    for (const MethodName& name : kMethodNames) methods.emplace_back(name.option, name.method);
    if (withMethod) {
        addChoice(app, "--method", solver.method, methods,
                  "By default a cut for labels, and the best converging method for probabilities")
            ->group("Solver");
        app->add_option("--tolerance", solver.tolerance,
                        "Rest once nothing moves this far; 0 does every sweep in full")
            ->check(within(0, 1))
            ->group("Solver");
    }
    app->add_option("--temperature", arguments.temperature, "By default the model's; 1 for arrays")
        ->check(within(1e-9, 1e12))
        ->group("Solver");
    app->add_option("--iterations", arguments.iterations, "The most sweeps")
        ->check(within(1, 1e9))
        ->group("Solver");
    addChoice(app, "--device", solver.device,
              {{"auto", Device::Auto}, {"cpu", Device::Cpu}, {"cuda", Device::Cuda}},
              "Where marginals are computed")
        ->group("Solver");
}

void addModel(CLI::App* app, Arguments& arguments) {
    app->add_option("--model", arguments.model, "default, grabcut, or a file from tapcut train")
        ->type_name("MODEL");
}

void addPage(CLI::App* app, Arguments& arguments) {
    app->add_option("--page", arguments.page, "The page of a TIFF stack, from 1")->check(within(1, 1e6));
}

void addEnergy(CLI::App* app, EnergyFiles& files, bool required) {
    CLI::Option* unary = addPath(app, "--unary", files.unary, "(H, W, K) costs, as .npy")->required(required);
    CLI::Option* edges =
        addPath(app, "--edges", files.edges, "(H, W, 2 or 4) weights: east, south, south-east, south-west")
            ->needs(unary);
    unary->needs(edges);
    addPath(app, "--pairs", files.pairs, "(K, K) label-pair costs; by default 1 off the diagonal")
        ->needs(unary);
}

Simulation parseSimulation(const std::string& value) {
    static const std::map<std::string, Gesture> gestures = {{"scribbles", Gesture::Scribbles},
                                                            {"clicks", Gesture::Clicks},
                                                            {"box", Gesture::Box},
                                                            {"polygon", Gesture::Polygon},
                                                            {"mask", Gesture::RoughMask}};
    if (gestures.contains(value)) return {gestures.at(value)};
    if (int points = 0; value.starts_with("polygon:") && CLI::detail::lexical_cast(value.substr(8), points) &&
                        points >= 3 && points <= 1000) {
        return {Gesture::Polygon, points};
    }
    throw UsageError(
        text("--simulate ", value,
             ": choose scribbles, clicks, box, mask, polygon, or polygon:N with N from 3 to 1000."));
}

constexpr const char* kDatasetHelp =
    "A folder with images/ and masks/; a tapcut, labelme, Pascal VOC or YOLO folder; or a COCO file";

void addDataset(CLI::App* app, DatasetPaths& paths) {
    addPath(app, "--images", paths.images, "The images, if they lie elsewhere");
    addPath(app, "--masks", paths.masks, "The true masks, if not in DATASET/masks");
    addPath(app, "--labels", paths.labels, "Class names, one per line, from index 0");
    app->add_option("--ignore", paths.ignored, "A mask value that marks pixels to leave out");
    app->add_flag("--instances", paths.instances, "The masks' values number objects, not classes");
    app->add_flag_callback(
        "--proposals", [&paths] { paths.least = DatasetPaths::Progress::Proposed; },
        "Of a tapcut folder, also take the proposals that nobody has reviewed");
}

void addPromptedDataset(CLI::App* app, Arguments& arguments) {
    addDataset(app, arguments.dataset);
    addPrompts(app, arguments.prompts);
    const auto take = [&arguments](const std::string& value) {
        arguments.training.simulations.push_back(parseSimulation(value));
    };
    app->add_option_function<std::string>("--simulate", take, "Draw prompts from the true masks")
        ->type_name("scribbles|clicks|box|mask|polygon[:N]")
        ->trigger_on_parse()
        ->group("Prompts");
}

std::string describeGpu() {
    try {
        return gpu::openCuda().name;
    } catch (const DeviceError& error) {
        return text("none (", error.what(), ")");
    }
}

CLI::App* addCommand(CLI::App& root, const char* name, const char* help, int (*command)(const Arguments&),
                     Arguments& arguments) {
    CLI::App* app =
        root.add_subcommand(name, help)->callback([&arguments, command] { arguments.command = command; });
    app->add_flag("--json", arguments.json, "Print one JSON object");
    app->add_option("--threads", arguments.threads, "By default every core")->check(within(1, 4096));
    app->add_option("--seed", arguments.solver.seed, "For sampling and simulated prompts");
    return app;
}

void addSegment(CLI::App& root, Arguments& arguments) {
    CLI::App* app =
        addCommand(root, "segment", "Make masks of an image or a folder of images", runSegment, arguments);
    addInputs(app, "IMAGE", arguments, "An image, or a folder; prompt paths are then folders too")
        ->required()
        ->expected(1);
    addPath(app, "-o,--output", arguments.output, "The mask, as a PNG, or a folder for masks")->required();
    addPath(app, "--probability", arguments.probability, "The probability map, as a 16-bit PNG or .npy");
    addPath(app, "--cutout", arguments.cutout, "The object on a transparent ground, as a PNG");
    addPath(app, "--save-energy", arguments.savedEnergy, "A folder for the arrays that tapcut infer takes");
    addPath(app, "--labels", arguments.labels, "Class names, one per line, from index 0");
    app->add_flag("--instances", arguments.instances,
                  "Number the objects of --shapes instead of giving their classes");
    app->add_flag("--overwrite", arguments.overwrite,
                  "Make a folder's results again even if they are up to date");
    addNumbers(app, "--shard", "I/N", '/', "Do the Ith of N shares of a folder, counting from 0 or from 1",
               [&arguments](const std::vector<double>& n) {
                   if (n.size() != 2 || n[1] < 1 || n[0] < 0 || n[0] > n[1]) return false;
                   arguments.shards = cvRound(n[1]);
                   arguments.shard = cvRound(n[0]) % arguments.shards;
                   return true;
               });
    addModel(app, arguments);
    addPage(app, arguments);
    addPrompts(app, arguments.prompts);
    addSolver(app, arguments);
}

void addTrain(CLI::App& root, Arguments& arguments) {
    CLI::App* app =
        addCommand(root, "train", "Learn a model from labelled images; with no prompt, one that needs none",
                   runTrain, arguments);
    Training& training = arguments.training;
    addInputs(app, "DATASET", arguments, kDatasetHelp)->required();
    addPath(app, "-o,--output", arguments.output, "The model file")->required();
    addChoice(app, "--objective", training.energy.objective,
              {{"margin", Objective::Margin},
               {"slack", Objective::Slack},
               {"zero-one", Objective::ZeroOne},
               {"margin+loss", Objective::MarginLoss},
               {"slack+loss", Objective::SlackLoss},
               {"pseudolikelihood", Objective::Pseudolikelihood},
               {"unary", Objective::Unary}},
              "By default margin+loss");
    addChoice(app, "--features", training.features,
              {{"basic", FeatureSet::Basic}, {"paper", FeatureSet::Paper}, {"all", FeatureSet::All}},
              "By default all");
    app->add_option("-C", training.energy.c, "The price of slack; by default chosen on held-out images")
        ->check(within(1e-6, 1e9));
    app->add_option("--C2", training.energy.c2, "The price of loss in the +loss objectives; by default 10 C")
        ->check(within(1e-6, 1e12));
    app->add_option("--examples", training.examples, "Simulated prompts of each kind for the networks")
        ->check(within(1, 1e5));
    CLI::Option* model = app->add_option("--model", arguments.model,
                                         "The model whose networks are tuned; by default the built-in one")
                             ->type_name("MODEL");
    app->add_flag("--from-scratch", arguments.fromScratch, "Train new networks instead")->excludes(model);
    addPromptedDataset(app, arguments);
}

void addEvaluate(CLI::App& root, Arguments& arguments) {
    CLI::App* app = addCommand(root, "evaluate", "Score a model against true masks", runEvaluate, arguments);
    addInputs(app, "DATASET", arguments, kDatasetHelp)->required()->expected(1);
    addPath(app, "--report", arguments.report, "An HTML page, with the worst cases first");
    addModel(app, arguments);
    addPromptedDataset(app, arguments);
    addSolver(app, arguments);
}

void addConvert(CLI::App& root, Arguments& arguments) {
    CLI::App* app = addCommand(root, "convert", "Write a data set in another format, or measure its objects",
                               runConvert, arguments);
    addInputs(app, "DATASET", arguments, kDatasetHelp)->required()->expected(1);
    addPath(app, "-o,--output", arguments.output, "A folder; a file for csv, and for coco without the images")
        ->required();
    std::vector<std::pair<std::string, DatasetFormat>> formats;
    for (int index = 0; const char* name : kExportFormatNames)
        formats.emplace_back(name, static_cast<DatasetFormat>(index++));
    addChoice(app, "--to", arguments.format, formats, "csv holds each object's measurements")->required();
    CLI::Option* size = app->add_option("--pixel-size", arguments.scale.pixelSize,
                                        "For csv: a pixel's side in physical units")
                            ->check(within(1e-15, 1e15));
    size->each([&arguments](const std::string&) {
        if (arguments.scale.unit == Scale().unit) arguments.scale.unit.clear();
    });
    app->add_option("--unit", arguments.scale.unit, "The name of that unit")->needs(size);
    app->add_flag("--overwrite", arguments.overwrite, "Write even into a folder that holds other data");
    addDataset(app, arguments.dataset);
}

void addInfer(CLI::App& root, Arguments& arguments) {
    CLI::App* app = addCommand(root, "infer", "Solve an energy given as NumPy arrays", runInfer, arguments);
    addEnergy(app, arguments.energy, true);
    addPath(app, "-o,--output", arguments.output, "(H, W) labels, as .npy");
    addPath(app, "--probability", arguments.probability, "(H, W, K) probabilities, as .npy");
    addSolver(app, arguments);
}

void addStereo(CLI::App& root, Arguments& arguments) {
    CLI::App* app =
        addCommand(root, "stereo", "Make a disparity map of a rectified pair", runStereo, arguments);
    addInputs(app, "IMAGES", arguments, "The left and the right image")->required()->expected(2);
    addPath(app, "-o,--output", arguments.output, "Whole pixels of disparity, as a PNG")->required();
    addPath(app, "--confidence", arguments.confidence,
            "The probability of being within one pixel, as a 16-bit PNG");
    addPath(app, "--preview", arguments.preview, "The disparities in colour, as a PNG");
    addPath(app, "--save-energy", arguments.savedEnergy,
            "A folder for the arrays that tapcut infer and compare take");
    app->add_option("--disparities", arguments.disparities,
                    "Search from 0 to this less one; by default estimated")
        ->check(within(2, kMaxLabels));
    addChoice(app, "--energy", arguments.paperEnergy, {{"default", false}, {"paper", true}},
              "paper is the mean-field paper's");
    addSolver(app, arguments);
}

void addCompare(CLI::App& root, Arguments& arguments) {
    CLI::App* app = addCommand(root, "compare", "Run every marginal method against a long sampling run",
                               runCompare, arguments);
    addInputs(app, "IMAGE", arguments, "An image to go with prompts; or give --unary and --edges")
        ->expected(1);
    addPath(app, "--report", arguments.report, "An HTML page of maps and curves");
    app->add_option("--samples", arguments.samples, "Sweeps in each of the two reference chains")
        ->check(within(10, 1e9));
    app->add_option("--model", arguments.model, "By default grabcut, the paper's energy")->type_name("MODEL");
    app->preparse_callback([&arguments](size_t) { arguments.model = "grabcut"; });
    addEnergy(app, arguments.energy, false);
    addPage(app, arguments);
    addPrompts(app, arguments.prompts);
    addSolver(app, arguments, false);
}

}  // namespace

std::optional<Arguments> parseArguments(int argc, char** argv) {
    Arguments arguments{.command = runWindow};
    CLI::App root("Interactive image segmentation. With no subcommand, opens the window.", "tapcut");
    root.require_subcommand(0, 1);
    root.set_version_flag("--version", [] {
        return text("tapcut ", TAPCUT_VERSION, "\nSIMD: ", sweep::simdTargetName(), "\nGPU: ", describeGpu());
    });
    addInputs(&root, "IMAGE", arguments, "An image, or a folder of images, to open")->expected(1);
    addModel(&root, arguments);
    for (const auto add : {addSegment, addTrain, addEvaluate, addConvert, addInfer, addStereo, addCompare})
        add(root, arguments);
    try {
        root.parse(argc, argv);
    } catch (const CLI::Success& request) {
        root.exit(request);
        return {};
    } catch (const CLI::ParseError& error) {
        const std::string command =
            root.get_subcommands().empty() ? "" : root.get_subcommands().front()->get_name() + " ";
        throw UsageError(text(error.what(), ". See tapcut ", command, "--help."));
    }
    return arguments;
}

}  // namespace tapcut
