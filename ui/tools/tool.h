// A tool turns the pointer's movements into edits of the document.
#pragma once

#include <QPainter>

#include "ui/canvas/viewport.h"
#include "ui/document/document.h"

namespace tapcut {

struct Pointer {
    Document& document;
    const Viewport& viewport;
    QPointF at;  ///< In the canvas.
    Qt::MouseButton button;

    /// The point of the image under it, or the nearest one.
    cv::Point2f nearestInImage() const {
        const QPointF point = viewport.toImage(at);
        return cv::Point2d(std::clamp<double>(point.x(), 0, document.size().width),
                           std::clamp<double>(point.y(), 0, document.size().height));
    }

    double distanceTo(cv::Point2f imagePoint) const {
        return QLineF(at, viewport.toCanvas(imagePoint)).length();
    }
};

/// How near the pointer must be to take hold of something, in the canvas's pixels.
inline constexpr double kGrabDistance = 9;

class Tool {
public:
    virtual ~Tool() = default;

    virtual void press(const Pointer& pointer) = 0;
    virtual void drag(const Pointer& /*pointer*/) {}
    virtual void release(const Pointer& pointer) { pointer.document.endGesture(); }

    /// True if the tool has used the key.
    virtual bool key(int /*key*/, const Pointer& /*pointer*/) { return false; }

    /// Forgets any unfinished shape.
    virtual void reset() {}

    virtual void paint(QPainter& /*painter*/, const Pointer& /*pointer*/, bool /*hovering*/) const {}
    virtual Qt::CursorShape cursor() const { return Qt::CrossCursor; }

    /// What to do next.
    virtual QString hint(const Document& document) const = 0;
};

}  // namespace tapcut
