#include "ui/background_work.h"

#include <QEventLoop>
#include <QProgressDialog>
#include <QTimer>
#include <future>

namespace tapcut {

bool runWithProgress(QWidget* parent, const QString& title,
                     const std::function<void(const Watchers&)>& work) {
    constexpr int kSteps = 1000;
    std::atomic<bool> cancel = false;
    std::atomic<double> share = 0;
    std::future<void> result = std::async(std::launch::async, [&] {
        work({[&](const std::string&, double done) { share = done; }, {}, Cancel(cancel)});
    });
    if (result.wait_for(std::chrono::milliseconds(250)) != std::future_status::ready) {
        QProgressDialog dialog(title, QObject::tr("Cancel"), 0, kSteps + 1, parent);
        dialog.setWindowTitle("tapcut");
        dialog.setWindowModality(Qt::ApplicationModal);
        dialog.show();
        QEventLoop loop;
        QTimer timer;
        QObject::connect(&timer, &QTimer::timeout, &loop, [&] {
            cancel = dialog.wasCanceled();
            if (cancel) return loop.quit();
            dialog.setValue(static_cast<int>(kSteps * share));
            if (result.wait_for(std::chrono::seconds(0)) == std::future_status::ready) loop.quit();
        });
        timer.start(30);
        loop.exec();
    }
    result.get();
    return !cancel;
}

}  // namespace tapcut
