#include <QApplication>

#include "app/arguments.h"
#include "core/io/image_names.h"
#include "gpu/cuda.h"
#include "ui/main_window.h"

namespace tapcut {

int runWindow(const Arguments& arguments) {
    for (const Path& path : arguments.inputs) {
        if (!isThere(whereStored(path).file))
            throw UsageError(
                text(path.string(), ": there is no such image, folder or subcommand. See tapcut --help."));
    }
    if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") &&
        qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
        throw Error(
            "There is no display to open the window on. The subcommands need none; see tapcut --help.");
    }
    std::string name = "tapcut";
    std::array<char*, 2> argv = {name.data(), nullptr};
    int argc = 1;
    const QApplication application(argc, argv.data());
    QApplication::setOrganizationName("tapcut");
    QApplication::setApplicationVersion(TAPCUT_VERSION);
    QApplication::setDesktopFileName("tapcut");
    QApplication::setStyle("Fusion");

    // The window must outlast the devices' background start, and the solver must not outlast the devices.
    std::optional<MainWindow> window;
    Devices devices(gpu::openCuda,
                    [&](const std::string& notice) { window->noteDevice(QString::fromStdString(notice)); });
    window.emplace(&devices);
    devices.startInBackground();
    window->show();
    window->useModel(QString::fromStdString(arguments.model));
    for (const Path& path : arguments.inputs) window->open(toQString(path));
    const int status = QApplication::exec();
    devices.waitForStart();
    window.reset();
    return status;
}

}  // namespace tapcut
