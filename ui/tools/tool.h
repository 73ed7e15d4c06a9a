// A tool turns the pointer's movements into calls of the editor.
#pragma once

#include <QPainter>

#include "core/edit/editor.h"
#include "ui/canvas/viewport.h"

namespace tapcut {

struct Pointer {
    Editor& editor;
    const Viewport& viewport;
    QPointF at;  ///< In the canvas.
    Qt::MouseButton button;
    int reading = 0;  ///< The one chosen for the highlight.

    /// The point of the image under it, or the nearest one.
    cv::Point2f nearestInImage() const {
        const QPointF point = viewport.toImage(at);
        return cv::Point2d(std::clamp<double>(point.x(), 0, editor.size().width),
                           std::clamp<double>(point.y(), 0, editor.size().height));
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
    virtual void release(const Pointer& pointer) { pointer.editor.endGesture(); }

    /// True if the tool has used the key.
    virtual bool key(int /*key*/, const Pointer& /*pointer*/) { return false; }

    /// The click that pressing here would make, if that would start an object.
    virtual std::optional<Stroke> firstClick(const Pointer& /*pointer*/) const { return {}; }

    /// The stroke that it is drawing, if any.
    virtual const Stroke* stroke() const { return nullptr; }
    /// Lets go of whatever it holds.
    virtual void reset() {}

    virtual void paint(QPainter& /*painter*/, const Pointer& /*pointer*/, bool /*hovering*/) const {}
    virtual Qt::CursorShape cursor() const { return Qt::CrossCursor; }

    /// What to do next.
    virtual QString hint(const Editor& editor) const = 0;
};

}  // namespace tapcut
