#include <QApplication>
#include <csignal>

#include "app/command.h"
#include "gpu/cuda.h"
#include "ui/main_window.h"

namespace tapcut {
namespace {

volatile std::sig_atomic_t askedToEnd = 0;

/// Ctrl+C, a closed terminal and a logout close the window as its own button does. A second signal ends it at
/// once.
void closeOnSignals(QWidget* window) {
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        std::signal(number, [](int received) {
            askedToEnd = 1;
            std::signal(received, SIG_DFL);
        });
    }
    auto* timer = new QTimer(window);
    QObject::connect(timer, &QTimer::timeout, window, [window] {
        if (askedToEnd == 0) return;
        if (QWidget* dialog = QApplication::activeModalWidget()) return void(dialog->close());
        askedToEnd = 0;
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
    window->useModel(QString::fromStdString(model));
    if (!path.empty()) window->open(toQString(path));
    closeOnSignals(&*window);
    const int status = QApplication::exec();
    devices.waitForStart();
    window.reset();
    return status;
}

}  // namespace tapcut
