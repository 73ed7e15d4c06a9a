// Core's types as Qt's, and results from other threads.
#pragma once

#include <QImage>
#include <QObject>
#include <opencv2/core.hpp>

#include "core/base/file_error.h"

namespace tapcut {

inline QString toQString(const Path& path) {
    return QString::fromStdString(path.string());
}

/// A copy of 8-bit BGR, or of BGR and alpha.
inline QImage toQImage(const cv::Mat& pixels) {
    return QImage(pixels.data, pixels.cols, pixels.rows, static_cast<qsizetype>(pixels.step),
                  pixels.channels() == 4 ? QImage::Format_ARGB32 : QImage::Format_BGR888)
        .copy();
}

/// Runs `action` on the object's own thread, unless the object is gone by then.
template <class Action>
void post(QObject* object, Action action) {
    QMetaObject::invokeMethod(object, std::move(action), Qt::QueuedConnection);
}

/// What `work` throws, in words for the person; empty if it does not.
template <class Work>
QString failureOf(Work work) {
    try {
        work();
    } catch (const std::bad_alloc&) {
        return QObject::tr("Memory ran out. Close other programs, or use a smaller image.");
    } catch (const std::exception& error) {
        return QString::fromUtf8(error.what());
    }
    return {};
}

}  // namespace tapcut
