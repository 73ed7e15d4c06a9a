#include "ui/tools/polygon_tool.h"

#include <QPainterPath>

#include "ui/canvas/prompt_painter.h"

namespace tapcut {
namespace {

using Polygon = std::vector<cv::Point2f>;

Polygon polygonOf(const Document& document) {
    return document.current() != nullptr ? document.current()->object.polygon : Polygon();
}

/// The index whose point is nearest to the pointer and within reach, or -1.
template <class PointOf>
int withinReach(const Polygon& polygon, const Pointer& pointer, PointOf pointOf) {
    int best = -1;
    double nearest = kGrabDistance;
    for (int index = 0; index < std::ssize(polygon); ++index) {
        const double distance = pointer.distanceTo(pointOf(index));
        if (distance < nearest) best = index;
        nearest = std::min(nearest, distance);
    }
    return best;
}

int pointUnder(const Polygon& polygon, const Pointer& pointer) {
    return withinReach(polygon, pointer, [&](int index) { return polygon[index]; });
}

/// The edge from this point to the next.
int edgeUnder(const Polygon& polygon, const Pointer& pointer) {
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
    Polygon polygon = draft_.empty() ? polygonOf(pointer.document) : Polygon();
    const int point = pointUnder(polygon, pointer);
    if (pointer.button == Qt::RightButton) {
        if (point >= 0) removePoint(pointer.document, point);
        if (!draft_.empty()) draft_.pop_back();
    } else if (point >= 0) {
        held_ = point;
    } else if (const int edge = edgeUnder(polygon, pointer); edge >= 0) {
        held_ = edge + 1;
        polygon.insert(polygon.begin() + held_, pointer.nearestInImage());
        pointer.document.dragPolygon(polygon);
    } else if (draft_.size() >= 3 && pointer.distanceTo(draft_.front()) < kGrabDistance) {
        close(pointer.document);
    } else {
        draft_.push_back(pointer.nearestInImage());
    }
    lastHeld_ = held_;
}

void PolygonTool::drag(const Pointer& pointer) {
    Polygon polygon = polygonOf(pointer.document);
    if (held_ < 0 || held_ >= std::ssize(polygon)) return;
    polygon[held_] = pointer.nearestInImage();
    pointer.document.dragPolygon(polygon);
}

void PolygonTool::release(const Pointer& pointer) {
    held_ = -1;
    Tool::release(pointer);
}

void PolygonTool::close(Document& document) {
    if (draft_.size() < 3) return;
    document.dragPolygon(std::exchange(draft_, {}));
    document.endGesture();
}

void PolygonTool::removePoint(Document& document, int index) {
    Polygon polygon = polygonOf(document);
    polygon.erase(polygon.begin() + index);
    document.dragPolygon(polygon.size() >= 3 ? polygon : Polygon());
    document.endGesture();
}

bool PolygonTool::key(int key, const Pointer& pointer) {
    if (!draft_.empty()) {
        if (key == Qt::Key_Return) close(pointer.document);
        if (key == Qt::Key_Escape) draft_.clear();
        if (key == Qt::Key_Backspace) draft_.pop_back();
        return true;
    }
    const Polygon polygon = polygonOf(pointer.document);
    if (key != Qt::Key_Backspace || polygon.empty()) return false;
    const int last = static_cast<int>(polygon.size()) - 1;
    const int hovered = pointUnder(polygon, pointer);
    const int otherwise = lastHeld_ >= 0 ? std::min(std::exchange(lastHeld_, -1), last) : last;
    removePoint(pointer.document, hovered >= 0 ? hovered : otherwise);
    return true;
}

void PolygonTool::reset() {
    draft_.clear();
    held_ = lastHeld_ = -1;
}

void PolygonTool::paint(QPainter& painter, const Pointer& pointer, bool hovering) const {
    const Polygon polygon = draft_.empty() ? polygonOf(pointer.document) : draft_;
    QPolygonF points;
    for (const cv::Point2f point : polygon) points << pointer.viewport.toCanvas(point);
    if (!draft_.empty()) {
        QPainterPath path;
        path.addPolygon(points);
        if (hovering) path.lineTo(pointer.at);
        paintGuide(painter, path, kObjectInk);
    }
    const int hot = hovering ? pointUnder(polygon, pointer) : -1;
    for (int index = 0; index < points.size(); ++index) paintHandle(painter, points[index], index == hot);
    if (hovering && hot < 0 && draft_.empty() && edgeUnder(polygon, pointer) >= 0)
        paintHandle(painter, pointer.at, false);
}

QString PolygonTool::hint(const Document& document) const {
    if (!draft_.empty())
        return QObject::tr(
            "Enter, a double click or the first point closes it. Backspace takes a point back; Esc cancels.");
    if (polygonOf(document).empty())
        return QObject::tr("Click a few points roughly along the object's outline.");
    return QObject::tr(
        "Drag a point, or an edge to add one. Backspace removes one. Enter accepts the object.");
}

}  // namespace tapcut
