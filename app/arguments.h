// What the command line asked for. Each subcommand reads the parts that it has options for.
#pragma once

#include "core/infer/solver_options.h"
#include "core/io/dataset.h"
#include "core/io/npy.h"
#include "core/learn/train.h"

namespace tapcut {

struct Arguments {
    int (*command)(const Arguments&) = nullptr;

    std::vector<Path> inputs;
    Path output;
    Path probability;
    Path report;
    bool json = false;
    int threads = 0;
    int page = 0;

    std::string model = "default";
    PromptPaths prompts;
    SolverOptions solver;
    std::optional<float> temperature;
    std::optional<int> iterations;

    // segment
    Path cutout;
    Path savedEnergy;
    Path labels;
    bool instances = false;
    bool overwrite = false;
    int shard = 0;
    int shards = 1;

    // train and evaluate
    DatasetPaths dataset;
    Training training;
    bool fromScratch = false;

    // convert
    DatasetFormat format = DatasetFormat::Masks;
    Scale scale;

    // infer and compare
    EnergyFiles energy;
    std::optional<int> samples;

    // stereo
    int disparities = 0;
    bool paperEnergy = false;
    Path confidence;
    Path preview;

    SolverOptions solverAt(float defaultTemperature,
                           int defaultIterations = SolverOptions().iterations) const {
        SolverOptions options = solver;
        options.temperature = temperature.value_or(defaultTemperature);
        options.iterations = iterations.value_or(defaultIterations);
        return options;
    }
};

// Each returns the exit status, or throws.
int runWindow(const Arguments& arguments);
int runSegment(const Arguments& arguments);
int runInfer(const Arguments& arguments);
int runStereo(const Arguments& arguments);
int runCompare(const Arguments& arguments);
int runTrain(const Arguments& arguments);
int runEvaluate(const Arguments& arguments);
int runConvert(const Arguments& arguments);

/// Empty if help or the version was asked for, and has been printed. Throws UsageError.
std::optional<Arguments> parseArguments(int argc, char** argv);

}  // namespace tapcut
