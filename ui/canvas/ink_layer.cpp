#include "ui/canvas/ink_layer.h"

#include <opencv2/imgproc.hpp>

#include "core/base/mat_view.h"
#include "ui/canvas/prompt_painter.h"

namespace tapcut {
namespace {

QColor inkColour(const Editor& editor, const std::string& classId, uint8_t label) {
    if (editor.paintsScene())
        return {classOf(label == kObject ? classId : kBackgroundClass, editor.classes()).colour};
    return label == kObject ? kObjectInk : kBackgroundInk;
}

/// Over a darker rim, which shows on any image.
void stamp(QPainter& painter, const cv::Mat1b& inked, cv::Point corner, const QColor& colour) {
    for (const auto& [cover, shade] : {std::pair{dilated(inked, 1), colour.darker(220)}, {inked, colour}}) {
        cv::Mat1b soft;
        cv::GaussianBlur(cover, soft, {3, 3}, 0.7);
        QImage patch(soft.data, soft.cols, soft.rows, static_cast<qsizetype>(soft.step),
                     QImage::Format_Indexed8);
        QList<QRgb> table;
        for (int alpha = 0; alpha < 256; ++alpha)
            table << qRgba(shade.red(), shade.green(), shade.blue(), alpha);
        patch.setColorTable(table);
        painter.drawImage(corner.x, corner.y, patch);
    }
}

}  // namespace

void InkLayer::paint(QPainter& painter, const Editor& editor, const Stroke* live, const Viewport& viewport,
                     QRect area) {
    if (area.isEmpty()) return;
    const double ratio = painter.device()->devicePixelRatioF();
    const bool moved = std::exchange(view_, {viewport, area, ratio}) != view_;
    if (moved || live == nullptr || live->points.size() < livePoints_) {
        Inks inks;
        for (const auto& object : editor.objects()) {
            if (!(editor.paintsScene() ? object->inScene : object.get() == editor.current()) ||
                object->hidden)
                continue;
            const Marks marks = object->prompts.ink(editor.size()).marks;
            if (!marks.object.empty())
                inks.emplace_back(marks.object, inkColour(editor, object->classId, kObject).rgb());
            if (!marks.background.empty() && !object->inScene)
                inks.emplace_back(marks.background, kBackgroundInk.rgb());
        }
        if (std::exchange(inks_, inks) != inks || moved) redraw(viewport, area, ratio);
        livePoints_ = live != nullptr ? live->points.size() : 0;
    }
    if (live != nullptr && live->kind != Stroke::Kind::Fix)
        extend(*live, inkColour(editor, editor.currentClass(), live->label), viewport, area);
    if (inks_ && inks_->empty()) return;
    painter.setOpacity(0.85);
    painter.drawImage(area, layer_);
    painter.setOpacity(1);
}

void InkLayer::redraw(const Viewport& viewport, QRect area, double ratio) {
    layer_ = QImage(area.size() * ratio, QImage::Format_ARGB32_Premultiplied);
    layer_.fill(0);
    QPainter painter(&layer_);
    const double scale = viewport.zoom * ratio;
    const QPointF corner = viewport.toImage(area.topLeft());
    for (const auto& [mask, colour] : *inks_) {
        const cv::Rect2d own = mask.bounds();
        const cv::Rect2d onLayer((own.x - corner.x()) * scale, (own.y - corner.y()) * scale,
                                 own.width * scale, own.height * scale);
        const cv::Rect part = grown(onLayer, 3) & cv::Rect(0, 0, layer_.width(), layer_.height());
        if (part.empty()) continue;
        const cv::Rect2d frame(corner.x() + part.x / scale, corner.y() + part.y / scale, part.width / scale,
                               part.height / scale);
        stamp(painter, touched(mask, frame, part.size()), part.tl(), colour);
    }
}

void InkLayer::extend(const Stroke& live, const QColor& colour, const Viewport& viewport, QRect area) {
    if (livePoints_ == live.points.size()) return;
    QPolygonF line;
    for (size_t index = std::max<size_t>(livePoints_, 1) - 1; index < live.points.size(); ++index)
        line << viewport.toCanvas(QPointF(live.points[index].x + 0.5, live.points[index].y + 0.5));
    livePoints_ = live.points.size();
    inks_.reset();
    QPainter painter(&layer_);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setWindow(area);
    const auto draw = [&](QPainter::CompositionMode mode, const QColor& shade, double extra) {
        painter.setCompositionMode(mode);
        painter.setPen(QPen(shade, std::max(live.size * viewport.zoom, 2.0) + extra, Qt::SolidLine,
                            live.size == 1 ? Qt::SquareCap : Qt::RoundCap, Qt::RoundJoin));
        painter.drawPoint(line.front());
        painter.drawPolyline(line);
    };
    if (live.kind == Stroke::Kind::Erase) return draw(QPainter::CompositionMode_Clear, colour, 0);
    draw(QPainter::CompositionMode_DestinationOver, colour.darker(220), 2);
    draw(QPainter::CompositionMode_SourceOver, colour, 0);
}

}  // namespace tapcut
