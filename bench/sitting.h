#pragma once

#include <QApplication>
#include <QMouseEvent>
#include <QTemporaryDir>

#include "ui/main_window.h"

namespace tapcut::bench {

inline void arrive(MainWindow& main) {
    while (main.workspace().navigating()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

/// A window with a scratch copy of one image at hand.
struct Sitting {
    Sitting(const Path& source, const char* model)
        : path(Path(folder.path().toStdString()) / source.filename()) {
        for (const Path& copy : {path, next}) writeFile(copy, readFile(source));
        main.useModel(model);
        main.resize(1360, 860);
        main.show();
    }

    void awaitResult() {
        QEventLoop loop;
        QObject::connect(&main.workspace(), &Workspace::solved, &loop, &QEventLoop::quit);
        loop.exec();
    }

    void open() {
        main.open(toQString(path));
        arrive(main);
    }

    /// Until the weights are loaded, and the image on screen is encoded.
    void awaitEncoder() {
        while (!main.workspace().encoder().isReadyFor(main.workspace().settings().model))
            QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }

    void send(QEvent::Type type, cv::Point2d pixel, Qt::MouseButton button = Qt::LeftButton) const {
        const QPointF at = canvas->viewport().toCanvas(QPointF(pixel.x, pixel.y));
        QMouseEvent event(type, at, at, button, button, {});
        QApplication::sendEvent(canvas, &event);
    }

    void finish() {
        main.workspace().editor()->endGesture();
        while (main.workspace().image()->solver().busy())
            QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }

    QTemporaryDir folder;
    Path path;
    Path next = path.parent_path() / ("next-" + path.filename().string());
    MainWindow main;
    Canvas* canvas = main.findChild<Canvas*>();
};

}  // namespace tapcut::bench
