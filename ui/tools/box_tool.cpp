#include "ui/tools/box_tool.h"

#include "ui/canvas/prompt_painter.h"

namespace tapcut {
namespace {

/// Clockwise, so that opposite corners are two apart.
std::vector<cv::Point> cornersOf(const Editor& editor) {
    const BoundingBox* own =
        editor.current() != nullptr ? editor.current()->prompts.find<BoundingBox>() : nullptr;
    if (own == nullptr) return {};
    const cv::Rect box = *own;
    return {box.tl(), {box.br().x, box.y}, box.br(), {box.x, box.br().y}};
}

}  // namespace

void BoxTool::press(const Pointer& pointer) {
    anchor_ = pointer.nearestInImage();
    holdsCorner_ = false;
    const std::vector<cv::Point> corners = cornersOf(pointer.editor);
    for (size_t index = 0; index < corners.size(); ++index) {
        if (pointer.distanceTo(corners[index]) >= kGrabDistance) continue;
        anchor_ = corners[(index + 2) % 4];
        holdsCorner_ = true;
    }
}

void BoxTool::drag(const Pointer& pointer) {
    const cv::Rect box(anchor_, cv::Point(pointer.nearestInImage()));
    // A slip of the hand during a click is no box.
    if (std::min(box.width, box.height) * pointer.viewport.zoom < 4) return;
    holdsCorner_ ? pointer.editor.drag(box) : pointer.editor.dragNewRegion(box);
}

bool BoxTool::key(int key, const Pointer& pointer) {
    if (key != Qt::Key_Backspace || cornersOf(pointer.editor).empty()) return false;
    pointer.editor.removeBox();
    return true;
}

void BoxTool::paint(QPainter& painter, const Pointer& pointer, bool hovering) const {
    if (hovering) {
        painter.setPen(QPen(QColor(255, 255, 255, 130), 1, Qt::DashLine));
        const QRectF image = pointer.viewport.toCanvas(pointer.editor.bounds()) & painter.clipBoundingRect();
        painter.drawLine(QPointF(image.left(), pointer.at.y()), QPointF(image.right(), pointer.at.y()));
        painter.drawLine(QPointF(pointer.at.x(), image.top()), QPointF(pointer.at.x(), image.bottom()));
    }
    for (const cv::Point corner : cornersOf(pointer.editor)) {
        paintHandle(painter, pointer.viewport.toCanvas(cv::Point2f(corner)),
                    hovering && pointer.distanceTo(corner) < kGrabDistance);
    }
}

QString BoxTool::hint(const Editor& editor) const {
    if (cornersOf(editor).empty()) return QObject::tr("Drag a box around the object.");
    return QObject::tr(
        "Drag a corner, or correct with the brush (B). Enter, or a box elsewhere, starts the next object.");
}

}  // namespace tapcut
