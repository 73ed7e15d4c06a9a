#include <QCoreApplication>
#include <QLoggingCategory>
#include <iostream>

#include "app/arguments.h"
#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/infer/devices.h"
#include "gpu/cuda.h"

namespace tapcut {
namespace {

int run(int argc, char** argv) {
    std::optional<Arguments> arguments = parseArguments(argc, argv);
    if (!arguments) return 0;
    keepFreedMemory();
    QLoggingCategory::setFilterRules("qt.gui.imageio*=false\nqt.gui.icc=false");
    if (arguments->command == runWindow) return runWindow(*arguments);

    // Qt remarks on a locale that is not UTF-8, and then uses UTF-8 anyway.
    qInstallMessageHandler([](QtMsgType, const QMessageLogContext&, const QString&) {});
    const QCoreApplication application(argc, argv);
    const ThreadLimit limit(arguments->threads);
    Devices devices(gpu::openCuda,
                    [](const std::string& notice) { std::cerr << "tapcut: " << notice << '\n'; });
    arguments->solver.devices = &devices;
    devices.choose(arguments->solver.device, {}, 0);  // --device cuda fails now, not after the work.
    return arguments->command(*arguments);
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
