#pragma once

#include <CLI/CLI.hpp>
#include <iostream>
#include <memory>
#include <optional>

#include "core/infer/solver_options.h"
#include "core/io/files/json_file.h"

namespace tapcut {

/// What the solver's options say. The command supplies what they leave open.
struct SolverChoice {
    SolverOptions options;
    std::optional<float> temperature;
    std::optional<int> iterations;

    SolverOptions at(float usualTemperature, int usualIterations = SolverOptions().iterations) const {
        SolverOptions result = options;
        result.temperature = temperature.value_or(usualTemperature);
        result.iterations = iterations.value_or(usualIterations);
        return result;
    }
};

/// A subcommand, which holds its own options. Those here belong to all of them.
class Command {
public:
    virtual ~Command() = default;

    virtual void addOptions(CLI::App* app) = 0;
    /// Throws if it fails.
    virtual void run() = 0;

    bool json = false;
    int threads = 0;
    SolverChoice solver;

protected:
    /// Prints the JSON if that was asked for, else the words.
    void print(const Json& result, const std::string& words) const {
        if (json || !words.empty()) std::cout << (json ? dumped(result) : words) << '\n';
    }
};

std::unique_ptr<Command> segmentCommand();
std::unique_ptr<Command> trainCommand();
std::unique_ptr<Command> evaluateCommand();
std::unique_ptr<Command> convertCommand();
std::unique_ptr<Command> inferCommand();
std::unique_ptr<Command> stereoCommand();
std::unique_ptr<Command> compareCommand();
std::unique_ptr<Command> weightsCommand();

/// What runs with no subcommand. `path` may be empty. Returns the exit status.
int runWindow(const Path& path, const std::string& model);

}  // namespace tapcut
