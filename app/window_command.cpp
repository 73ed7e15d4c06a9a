#include <QApplication>

#include "app/command.h"
#include "app/interruption.h"
#include "gpu/cuda.h"
#include "ui/main_window.h"

namespace tapcut {
namespace {

/// Ctrl+C and a logout close the window as its own button does.
void closeOnInterruption(QWidget* window) {
    auto* timer = new QTimer(window);
    QObject::connect(timer, &QTimer::timeout, window, [window, timer, interrupted = cancelOnInterruption()] {
        if (!interrupted.requested()) return;
        if (QWidget* dialog = QApplication::activeModalWidget()) return void(dialog->close());
        timer->stop();
        window->close();
    });
    timer->start(200);
}

}  // namespace

int runWindow(const Path& path, const std::string& model) {
    if (!path.empty() && !isThere(whereStored(path).file))
        throw UsageError(
            text(path.string(), ": there is no such image, folder or subcommand. See tapcut --help."));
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
    if (!model.empty()) window->useModel(QString::fromStdString(model));
    if (!path.empty()) window->open(toQString(path));
    closeOnInterruption(&*window);
    const int status = QApplication::exec();
    devices.waitForStart();
    window.reset();
    return status;
}

}  // namespace tapcut
