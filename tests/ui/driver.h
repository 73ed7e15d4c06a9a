// Uses the real window as a person would: with the mouse, the keys and its dialogs.
#pragma once

#include <QApplication>
#include <QDialog>
#include <QLineEdit>
#include <QTest>

#include "ui/main_window.h"

namespace tapcut::test {

class Driver {
public:
    /// Most tests are not about the pretrained network, and need not wait for it.
    explicit Driver(const Path& path = {}, const char* model = "classic") {
        window.useModel(model);
        window.resize(1200, 760);
        window.show();
        focus();
        if (!path.empty()) open(path);
    }

    void open(const Path& path) {
        window.open(toQString(path));
        arrive();
    }

    /// Waits until the masks are solved and saved.
    void settle() {
        await([&] {
            return window.workspace().settle() && (window.workspace().image() == nullptr || !solver().busy());
        });
    }

    const Path& path() { return window.workspace().image()->path(); }

    Editor& editor() { return *window.workspace().editor(); }
    LiveSolver& solver() { return window.workspace().image()->solver(); }
    QString banner() const { return window.findChild<Banner*>()->message(); }

    QPoint onCanvas(cv::Point pixel) const {
        return canvas->viewport().toCanvas(QPointF(pixel.x + 0.5, pixel.y + 0.5)).toPoint();
    }

    void press(cv::Point pixel, Qt::MouseButton button = Qt::LeftButton) {
        QTest::mousePress(canvas, button, {}, onCanvas(pixel));
    }
    void move(cv::Point pixel) { QTest::mouseMove(canvas, onCanvas(pixel)); }
    void release(cv::Point pixel, Qt::MouseButton button = Qt::LeftButton) {
        QTest::mouseRelease(canvas, button, {}, onCanvas(pixel));
    }

    void drag(cv::Point from, cv::Point to, Qt::MouseButton button = Qt::LeftButton) {
        press(from, button);
        for (int step = 1; step <= 4; ++step) move(from + (to - from) * step / 4);
        release(to, button);
    }

    void click(cv::Point pixel, Qt::MouseButton button = Qt::LeftButton) { drag(pixel, pixel, button); }

    void key(int key, Qt::KeyboardModifiers modifiers = {}) {
        focus();
        QTest::keyClick(canvas, static_cast<Qt::Key>(key), modifiers);
        arrive();
    }

    void trigger(const char* action) {
        window.findChild<QAction*>(action)->trigger();
        arrive();
    }

    /// Acts on the next dialog that asks something, as long as `timer` lives.
    static void whenDialogOpens(QTimer& timer, const std::function<void(QDialog*)>& act) {
        QObject::connect(&timer, &QTimer::timeout, [&timer, act] {
            auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
            if (dialog == nullptr || dialog->inherits("QProgressDialog")) return;
            timer.stop();
            act(dialog);
        });
        timer.start(10);
    }

    /// Runs `open`, and types the answer into the dialog that it shows.
    static void answering(const QString& answer, const std::function<void()>& open) {
        QTimer timer;
        whenDialogOpens(timer, [&](QDialog* dialog) {
            dialog->findChild<QLineEdit*>()->setText(answer);
            dialog->accept();
        });
        open();
    }

    static void await(const std::function<bool()>& ready) {
        QTimer heartbeat;
        heartbeat.start(1);
        while (!ready()) QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }

    /// Every pixel's class, once the solver has caught up.
    cv::Mat1b classes() {
        settle();
        return classPlane(editor().annotation());
    }

    MainWindow window;
    Canvas* canvas = window.findChild<Canvas*>();

private:
    void arrive() {
        await([&] { return !window.workspace().navigating(); });
    }

    void focus() {
        window.activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(&window));
    }
};

}  // namespace tapcut::test
