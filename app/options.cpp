#include "app/options.h"

#include <charconv>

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

Simulation parseSimulation(const std::string& value) {
    static const std::map<std::string, Gesture> gestures = {{"scribbles", Gesture::Scribbles},
                                                            {"clicks", Gesture::Clicks},
                                                            {"box", Gesture::Box},
                                                            {"polygon", Gesture::Polygon},
                                                            {"mask", Gesture::RoughMask}};
    if (gestures.contains(value)) return {gestures.at(value)};
    if (value == "box:tight") return {.gesture = Gesture::Box, .tight = true};
    if (int points = 0; value.starts_with("polygon:") && CLI::detail::lexical_cast(value.substr(8), points) &&
                        points >= 3 && points <= 1000) {
        return {Gesture::Polygon, points};
    }
    throw UsageError(text(
        "--simulate ", value,
        ": choose scribbles, clicks, box, box:tight, mask, polygon, or polygon:N with N from 3 to 1000."));
}

}  // namespace

CLI::Option* addNumbers(CLI::App* app, const std::string& option, const char* form, char separator,
                        const std::string& help,
                        const std::function<bool(const std::vector<double>&)>& take) {
    const auto parse = [=](const std::string& value) {
        if (!take(numbersIn(option, value, separator, form)))
            throw UsageError(
                text(option, " ", value, ": write it as ", form, ", with sizes and counts that make sense."));
    };
    return app->add_option_function<std::string>(option, parse, help)->type_name(form);
}

CLI::Option* addPath(CLI::App* app, const std::string& option, Path& target, const std::string& help) {
    return app
        ->add_option_function<std::string>(
            option, [&target](const std::string& value) { target = value; }, help)
        ->type_name("PATH");
}

CLI::Option* addPaths(CLI::App* app, const std::string& name, std::vector<Path>& target,
                      const std::string& help) {
    const auto take = [&target](const std::vector<std::string>& values) {
        target.assign(values.begin(), values.end());
    };
    return app->add_option_function<std::vector<std::string>>(name, take, help)->type_name("PATH");
}

CLI::Validator within(double lowest, double highest) {
    return {[=](const std::string& value) {
                double number = 0;
                const bool fits =
                    CLI::detail::lexical_cast(value, number) && number >= lowest && number <= highest;
                return fits ? std::string()
                            : text(value, " is not a number from ", std::setprecision(10), lowest, " to ",
                                   highest);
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
                       literal.add(BoundingBox(cv::Point(cvFloor(n[0]), cvFloor(n[1])),
                                               cv::Point(cvCeil(n[0] + n[2]), cvCeil(n[1] + n[3]))));
                       return true;
                   }),
        addNumbers(app, "--polygon", "X,Y,X,Y,X,Y,...", ',', "A rough outline of three or more points",
                   [&literal](const std::vector<double>& n) {
                       Vertices polygon;
                       for (size_t i = 0; i + 1 < n.size(); i += 2) polygon.emplace_back(n[i], n[i + 1]);
                       literal.add(polygon);
                       return n.size() >= 6 && n.size() % 2 == 0;
                   })};
    for (const uint8_t label : {kObject, kBackground}) {
        const auto take = [&literal, label](const std::vector<double>& n) {
            if (n.size() == 2) literal.add(clickAt({cvFloor(n[0]), cvFloor(n[1])}, label));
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

void addSimulations(CLI::App* app, std::vector<Simulation>& simulations) {
    const auto take = [&simulations](const std::string& value) {
        simulations.push_back(parseSimulation(value));
    };
    app->add_option_function<std::string>("--simulate", take, "Draw prompts from the true masks")
        ->type_name("scribbles|clicks|box[:tight]|mask|polygon[:N]")
        ->trigger_on_parse()
        ->group("Prompts");
}

void addSolver(CLI::App* app, SolverChoice& choice, bool withMethod) {
    SolverOptions& solver = choice.options;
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
    app->add_option("--temperature", choice.temperature, "By default the model's; 1 for arrays")
        ->check(within(1e-9, 1e12))
        ->group("Solver");
    app->add_option("--iterations", choice.iterations, "The most sweeps")
        ->check(within(1, 1e9))
        ->group("Solver");
    addChoice(app, "--device", solver.device,
              {{"auto", Device::Auto}, {"cpu", Device::Cpu}, {"cuda", Device::Cuda}},
              "Where marginals are computed")
        ->group("Solver");
}

void addModel(CLI::App* app, std::string& model) {
    app->add_option("--model", model,
                    "default, classic (no pretrained network), grabcut, or a file from tapcut train")
        ->type_name("MODEL");
}

void addPage(CLI::App* app, int& page) {
    app->add_option("--page", page, "The page of a TIFF stack, from 1")->check(within(1, 1e6));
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

}  // namespace tapcut
