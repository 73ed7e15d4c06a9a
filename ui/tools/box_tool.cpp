#include "ui/tools/box_tool.h"

#include "ui/canvas/prompt_painter.h"

namespace tapcut {
namespace {

/// Clockwise, so that opposite corners are two apart.
std::vector<cv::Point> cornersOf(const Document& document) {
    if (document.current() == nullptr || !document.current()->object.box) return {};
    const cv::Rect box = *document.current()->object.box;
    return {box.tl(), {box.br().x, box.y}, box.br(), {box.x, box.br().y}};
}

}  // namespace

void BoxTool::press(const Pointer& pointer) {
    anchor_ = pointer.nearestInImage();
    const std::vector<cv::Point> corners = cornersOf(pointer.document);
    for (size_t index = 0; index < corners.size(); ++index) {
        if (pointer.distanceTo(corners[index]) < kGrabDistance) anchor_ = corners[(index + 2) % 4];
    }
}

void BoxTool::drag(const Pointer& pointer) {
    const cv::Rect box(anchor_, cv::Point(pointer.nearestInImage()));
    // A slip of the hand during a click is no box.
    if (std::min(box.width, box.height) * pointer.viewport.zoom >= 4) pointer.document.dragBox(box);
}

bool BoxTool::key(int key, const Pointer& pointer) {
    if (key != Qt::Key_Backspace || cornersOf(pointer.document).empty()) return false;
    pointer.document.dragBox({});
    pointer.document.endGesture();
    return true;
}

void BoxTool::paint(QPainter& painter, const Pointer& pointer, bool hovering) const {
    if (hovering) {
        painter.setPen(QPen(QColor(255, 255, 255, 130), 1, Qt::DashLine));
        const QRectF image =
            pointer.viewport.toCanvas(pointer.document.pyramid()->bounds()) & painter.clipBoundingRect();
        painter.drawLine(QPointF(image.left(), pointer.at.y()), QPointF(image.right(), pointer.at.y()));
        painter.drawLine(QPointF(pointer.at.x(), image.top()), QPointF(pointer.at.x(), image.bottom()));
    }
    for (const cv::Point corner : cornersOf(pointer.document)) {
        paintHandle(painter, pointer.viewport.toCanvas(cv::Point2f(corner)),
                    hovering && pointer.distanceTo(corner) < kGrabDistance);
    }
}

QString BoxTool::hint(const Document& document) const {
    if (cornersOf(document).empty()) return QObject::tr("Drag a box around the object.");
    return QObject::tr("Drag a corner, or correct with the brush (B). Enter accepts the object.");
}

}  // namespace tapcut
