#include "ui/tools/polygon_tool.h"

#include <QPainterPath>

#include "ui/canvas/prompt_painter.h"

namespace tapcut {
namespace {

Vertices polygonOf(const Editor& editor) {
    const Vertices* own = editor.current() != nullptr ? editor.current()->prompts.find<Vertices>() : nullptr;
    return own != nullptr ? *own : Vertices();
}

void shortenSketch(Editor& editor) {
    if (!editor.sketch().empty()) editor.setSketch({editor.sketch().begin(), editor.sketch().end() - 1});
}

/// The index whose point is nearest to the pointer and within reach, or -1.
template <class PointOf>
int withinReach(const Vertices& polygon, const Pointer& pointer, PointOf pointOf) {
    int best = -1;
    double nearest = kGrabDistance;
    for (int index = 0; index < std::ssize(polygon); ++index) {
        const double distance = pointer.distanceTo(pointOf(index));
        if (distance < nearest) best = index;
        nearest = std::min(nearest, distance);
    }
    return best;
}

int pointUnder(const Vertices& polygon, const Pointer& pointer) {
    return withinReach(polygon, pointer, [&](int index) { return polygon[index]; });
}

/// The edge from this point to the next.
int edgeUnder(const Vertices& polygon, const Pointer& pointer) {
    return withinReach(polygon, pointer, [&](int index) {
        const cv::Point2f start = polygon[index];
        const cv::Point2f along = polygon[(index + 1) % polygon.size()] - start;
        return start +
               along * std::clamp((pointer.nearestInImage() - start).dot(along) / (along.dot(along) + 1e-6F),
                                  0.0F, 1.0F);
    });
}

}  // namespace

void PolygonTool::press(const Pointer& pointer) {
    Vertices sketch = pointer.editor.sketch();
    Vertices polygon = sketch.empty() ? polygonOf(pointer.editor) : Vertices();
    const int point = pointUnder(polygon, pointer);
    if (pointer.button == Qt::RightButton) {
        if (point >= 0) removePoint(pointer.editor, point);
        shortenSketch(pointer.editor);
    } else if (point >= 0) {
        held_ = point;
    } else if (const int edge = edgeUnder(polygon, pointer); edge >= 0) {
        held_ = edge + 1;
        polygon.insert(polygon.begin() + held_, pointer.nearestInImage());
        pointer.editor.drag(polygon);
    } else if (sketch.size() >= 3 && pointer.distanceTo(sketch.front()) < kGrabDistance) {
        close(pointer.editor);
    } else {
        sketch.push_back(pointer.nearestInImage());
        pointer.editor.setSketch(sketch);
    }
    lastHeld_ = held_;
}

void PolygonTool::drag(const Pointer& pointer) {
    Vertices polygon = polygonOf(pointer.editor);
    if (held_ < 0 || held_ >= std::ssize(polygon)) return;
    polygon[held_] = pointer.nearestInImage();
    pointer.editor.drag(polygon);
}

void PolygonTool::release(const Pointer& pointer) {
    held_ = -1;
    Tool::release(pointer);
}

void PolygonTool::close(Editor& editor) {
    const Vertices polygon = editor.sketch();
    if (polygon.size() < 3) return;
    editor.setSketch({});
    editor.dragNewRegion(polygon);
    editor.endGesture();
}

void PolygonTool::removePoint(Editor& editor, int index) {
    Vertices polygon = polygonOf(editor);
    polygon.erase(polygon.begin() + index);
    polygon.size() >= 3 ? editor.prompt(polygon) : editor.removePolygon();
}

bool PolygonTool::key(int key, const Pointer& pointer) {
    if (!pointer.editor.sketch().empty()) {
        if (key == Qt::Key_Return) close(pointer.editor);

        if (key == Qt::Key_Backspace) shortenSketch(pointer.editor);
        return true;
    }
    const Vertices polygon = polygonOf(pointer.editor);
    if (key != Qt::Key_Backspace || polygon.empty()) return false;
    const int last = static_cast<int>(polygon.size()) - 1;
    const int hovered = pointUnder(polygon, pointer);
    const int otherwise = lastHeld_ >= 0 ? std::min(std::exchange(lastHeld_, -1), last) : last;
    removePoint(pointer.editor, hovered >= 0 ? hovered : otherwise);
    return true;
}

void PolygonTool::reset() {
    held_ = lastHeld_ = -1;
}

void PolygonTool::paint(QPainter& painter, const Pointer& pointer, bool hovering) const {
    const Vertices& sketch = pointer.editor.sketch();
    const Vertices polygon = sketch.empty() ? polygonOf(pointer.editor) : sketch;
    QPolygonF points;
    for (const cv::Point2f point : polygon) points << pointer.viewport.toCanvas(point);
    if (!sketch.empty() && hovering) {
        QPainterPath path(points.back());
        path.lineTo(pointer.at);
        paintGuide(painter, path, kObjectInk);
    }
    const int hot = hovering ? pointUnder(polygon, pointer) : -1;
    for (int index = 0; index < points.size(); ++index) paintHandle(painter, points[index], index == hot);
    if (hovering && hot < 0 && sketch.empty() && edgeUnder(polygon, pointer) >= 0)
        paintHandle(painter, pointer.at, false);
}

QString PolygonTool::hint(const Editor& editor) const {
    if (!editor.sketch().empty())
        return QObject::tr(
            "Enter, a double click or the first point closes it. Backspace takes a point back; Esc cancels.");
    if (polygonOf(editor).empty())
        return QObject::tr("Click a few points roughly along the object's outline.");
    return QObject::tr(
        "Drag a point, or an edge to add one. Backspace removes one. Enter accepts the object.");
}

}  // namespace tapcut
