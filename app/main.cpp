#include <QCoreApplication>
#include <QLoggingCategory>
#include <iostream>

#include "app/options.h"
#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/base/setting_names.h"
#include "core/infer/devices.h"
#include "core/infer/sweep/cpu_sweeper.h"
#include "gpu/cuda.h"

namespace tapcut {
namespace {

std::string describeGpu() {
    try {
        return gpu::openCuda().name;
    } catch (const DeviceError& error) {
        return text("none (", error.what(), ")");
    }
}

struct Subcommand {
    const char* name;
    const char* help;
    std::unique_ptr<Command> command;
};

int runCommand(Command& command, int argc, char** argv) {
    settingNames() = {"--method", "--device", "--page",   "--overwrite",
                      "--labels", "--images", "--ignore", "--mask"};
    // Qt remarks on a locale that is not UTF-8, and then uses UTF-8 anyway.
    qInstallMessageHandler([](QtMsgType, const QMessageLogContext&, const QString&) {});
    const QCoreApplication application(argc, argv);
    const ThreadLimit limit(command.threads);
    Devices devices(gpu::openCuda,
                    [](const std::string& notice) { std::cerr << "tapcut: " << notice << '\n'; });
    command.solver.options.devices = &devices;
    devices.choose(command.solver.options.device, {}, 0);  // --device cuda fails now, not after the work.
    command.run();
    return 0;
}

int run(int argc, char** argv) {
    const std::array<Subcommand, 8> subcommands = {
        {{"segment", "Make masks of an image or a folder of images", segmentCommand()},
         {"train", "Learn a model from labelled images; with no prompt, one that needs none", trainCommand()},
         {"evaluate", "Score a model against true masks", evaluateCommand()},
         {"convert", "Write a data set in another format, or measure its objects", convertCommand()},
         {"infer", "Solve an energy given as NumPy arrays", inferCommand()},
         {"stereo", "Make a disparity map of a rectified pair", stereoCommand()},
         {"compare", "Run every marginal method against a long sampling run", compareCommand()},
         {"weights", "Download and verify the pretrained weights, and manage the cache of embeddings",
          weightsCommand()}}};
    CLI::App root("Interactive image segmentation. With no subcommand, opens the window.", "tapcut");
    root.require_subcommand(0, 1);
    root.set_version_flag("--version", [] {
        return text("tapcut ", TAPCUT_VERSION, "\nSIMD: ", sweep::simdTargetName(), "\nGPU: ", describeGpu());
    });
    Path opened;
    std::string model;
    addPath(&root, "IMAGE", opened, "An image, or a folder of images, to open");
    addModel(&root, model);
    for (const auto& [name, help, command] : subcommands) {
        CLI::App* app = root.add_subcommand(name, help);
        app->add_flag("--json", command->json, "Print one JSON object");
        app->add_option("--threads", command->threads, "By default every core")->check(within(1, 4096));
        app->add_option("--seed", command->solver.options.seed, "For sampling and simulated prompts");
        command->addOptions(app);
    }
    try {
        root.parse(argc, argv);
    } catch (const CLI::Success& request) {
        return root.exit(request);
    } catch (const CLI::ParseError& error) {
        const std::string name =
            root.get_subcommands().empty() ? "" : root.get_subcommands().front()->get_name() + " ";
        throw UsageError(text(error.what(), ". See tapcut ", name, "--help."));
    }
    keepFreedMemory();
    QLoggingCategory::setFilterRules("qt.gui.imageio*=false\nqt.gui.icc=false");
    for (const auto& [name, help, command] : subcommands) {
        if (!root.got_subcommand(name)) continue;
        if (root.count("--model") > 0)
            throw UsageError(text("Give --model after ", name, ", not before it."));
        return runCommand(*command, argc, argv);
    }
    return runWindow(opened, model);
}

}  // namespace
}  // namespace tapcut

int main(int argc, char** argv) {
    try {
        return tapcut::run(argc, argv);
    } catch (const tapcut::UsageError& error) {
        std::cerr << "tapcut: " << error.what() << '\n';
        return 2;
    } catch (const std::bad_alloc&) {
        std::cerr << "tapcut: Memory ran out. Use a smaller image, or fewer --threads.\n";
    } catch (const std::exception& error) {
        std::cerr << "tapcut: " << error.what() << '\n';
    }
    return 1;
}
