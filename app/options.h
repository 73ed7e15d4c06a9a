// Options that several subcommands have, and the kinds of value that they take.
#pragma once

#include "app/command.h"
#include "core/io/datasets/dataset.h"
#include "core/io/models/npy.h"
#include "core/learn/simulate/simulate.h"

namespace tapcut {

inline constexpr const char* kDatasetHelp =
    "A folder with images/ and masks/; a tapcut, labelme, Pascal VOC or YOLO folder; or a COCO file";

/// An option whose value is a list of numbers. `take` returns false if it cannot use them.
CLI::Option* addNumbers(CLI::App* app, const std::string& option, const char* form, char separator,
                        const std::string& help, const std::function<bool(const std::vector<double>&)>& take);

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

CLI::Option* addPath(CLI::App* app, const std::string& option, Path& target, const std::string& help);
CLI::Option* addPaths(CLI::App* app, const std::string& name, std::vector<Path>& target,
                      const std::string& help);
CLI::Validator within(double lowest, double highest);

void addPrompts(CLI::App* app, PromptPaths& prompts);
void addSimulations(CLI::App* app, std::vector<Simulation>& simulations);
void addSolver(CLI::App* app, SolverChoice& choice, bool withMethod = true);
void addModel(CLI::App* app, std::string& model);
void addPage(CLI::App* app, int& page);
void addEnergy(CLI::App* app, EnergyFiles& files, bool required);
void addDataset(CLI::App* app, DatasetPaths& paths);

}  // namespace tapcut
