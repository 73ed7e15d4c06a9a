#include "ui/tools/brush_tool.h"

#include <QPainterPath>

#include "core/base/mat_view.h"
#include "ui/canvas/prompt_painter.h"

namespace tapcut {

void BrushTool::press(const Pointer& pointer) {
    reset();
    drag(pointer);
}

void BrushTool::drag(const Pointer& pointer) {
    const cv::Point pixel = pointer.viewport.pixelAt(pointer.at);
    if (!stroke_) {
        if (!grown(pointer.editor.bounds(), settings_.size / 2).contains(pixel)) return;
        const bool object = (pointer.button == Qt::LeftButton) != settings_.swapped;
        stroke_ = {kind_, object ? kObject : kBackground, settings_.size, {}, object ? pointer.reading : 0};
    } else if (pixel == stroke_->points.back()) {
        return;
    } else if (kind_ != Stroke::Kind::Erase && !pointer.editor.gestureInProgress()) {
        stroke_->points = {pixel};  // A key has ended the gesture, and what it drew is already an undo step.
        return pointer.editor.drag(*stroke_);
    }
    stroke_->points.push_back(pixel);
    if (!stroke_->isClick()) stroke_->reading = 0;
    pointer.editor.drag(*stroke_);
}

void BrushTool::release(const Pointer& pointer) {
    reset();
    Tool::release(pointer);
}

std::optional<Stroke> BrushTool::firstClick(const Pointer& pointer) const {
    const Editor& editor = pointer.editor;
    const cv::Point pixel = pointer.viewport.pixelAt(pointer.at);
    const auto covers = [&](const auto& object) {
        return !object->inScene && !object->hidden && editor.shownMask(*object).contains(pixel);
    };
    if (kind_ != Stroke::Kind::Mark || settings_.swapped || editor.current() != nullptr ||
        editor.paintsScene() || !editor.bounds().contains(pixel) ||
        std::ranges::any_of(editor.objects(), covers))
        return {};
    return Stroke{kind_, kObject, settings_.size, {pixel}};
}

void BrushTool::paint(QPainter& painter, const Pointer& pointer, bool hovering) const {
    if (!hovering) return;
    const cv::Point pixel = pointer.viewport.pixelAt(pointer.at);
    const double radius = std::max(settings_.size * pointer.viewport.zoom / 2, 2.0);
    QPainterPath outline;
    outline.addEllipse(pointer.viewport.toCanvas(QPointF(pixel.x + 0.5, pixel.y + 0.5)), radius, radius);
    const QColor ink = settings_.swapped ? kBackgroundInk : kObjectInk;
    paintGuide(painter, outline, kind_ == Stroke::Kind::Erase ? QColor(Qt::white) : ink);
}

QString BrushTool::hint(const Editor& editor) const {
    const QString own = settings_.swapped ? QObject::tr("right") : QObject::tr("left");
    const QString other = settings_.swapped ? QObject::tr("left") : QObject::tr("right");
    if (kind_ == Stroke::Kind::Erase) return QObject::tr("Drag over strokes to erase them.");
    if (kind_ == Stroke::Kind::Fix)
        return QObject::tr(
                   "The %1 button adds pixels to the mask and the %2 button removes them, without solving.")
            .arg(own, other);
    if (editor.paintsScene())
        return QObject::tr(
                   "Paint each class (keys 1 to 9) with the %1 button, and the background with the %2.")
            .arg(own, other);
    if (editor.current() == nullptr)
        return QObject::tr(
                   "Click or paint on an object with the %1 button, and on its background with the %2.")
            .arg(own, other);
    return QObject::tr("Paint where it is wrong: %1 adds, %2 removes. Enter accepts the object.")
        .arg(own, other);
}

}  // namespace tapcut
