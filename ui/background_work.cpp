#include "ui/background_work.h"

#include <QCoreApplication>
#include <QDeadlineTimer>
#include <QEventLoop>
#include <QProgressDialog>
#include <QTimer>
#include <future>

namespace tapcut {

bool waitWithProgress(QWidget* parent, const QString& title, const std::function<bool()>& ready,
                      const std::function<double()>& share) {
    constexpr int kSteps = 1000;
    constexpr int kQuietMs = 250;
    QTimer heartbeat;  // Nothing signals that `ready` has come to hold.
    heartbeat.start(2);
    for (const QDeadlineTimer quiet(kQuietMs); !ready() && !quiet.hasExpired();)
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents | QEventLoop::ExcludeUserInputEvents);
    if (ready()) return true;
    QProgressDialog dialog(title, QObject::tr("Cancel"), 0, share ? kSteps + 1 : 0, parent);
    dialog.setWindowTitle("tapcut");
    dialog.setWindowModality(Qt::ApplicationModal);
    dialog.show();
    for (heartbeat.start(20); !ready(); QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents)) {
        if (dialog.wasCanceled()) return false;
        if (share) dialog.setValue(static_cast<int>(kSteps * share()));
    }
    return true;
}

bool runWithProgress(QWidget* parent, const QString& title,
                     const std::function<void(const Watchers&)>& work) {
    std::atomic<bool> cancel = false;
    std::atomic<double> share = 0;
    std::future<void> result = std::async(std::launch::async, [&] {
        work({[&](const std::string&, double done) { share = done; }, {}, Cancel(cancel)});
    });
    const auto ended = [&] { return result.wait_for(std::chrono::seconds(0)) == std::future_status::ready; };
    cancel = !waitWithProgress(parent, title, ended, [&] { return share.load(); });
    while (!waitWithProgress(parent, QObject::tr("Stopping"), ended)) {
    }
    result.get();
    return !cancel;
}

}  // namespace tapcut
