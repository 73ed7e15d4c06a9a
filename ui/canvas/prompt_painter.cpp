#include "ui/canvas/prompt_painter.h"

#include <QPainterPath>

namespace tapcut {
namespace {

void paintStroke(QPainter& painter, const Stroke& stroke, const Viewport& viewport, const QColor& colour,
                 double extra) {
    QPolygonF line;
    for (const cv::Point point : stroke.points)
        line << viewport.toCanvas(QPointF(point.x + 0.5, point.y + 0.5));
    painter.setPen(QPen(colour, std::max(stroke.size * viewport.zoom, 2.0) + extra, Qt::SolidLine,
                        stroke.size == 1 ? Qt::SquareCap : Qt::RoundCap, Qt::RoundJoin));
    painter.drawPoint(line.front());
    painter.drawPolyline(line);
}

}  // namespace

void paintStrokes(QPainter& painter, const Document& document, const Viewport& viewport, QRect area) {
    const double ratio = painter.device()->devicePixelRatioF();
    for (const auto& item : document.items()) {
        const AnnotatedObject& object = item->object;
        if (!(document.sceneMode() ? object.inScene : item.get() == document.current()) || object.hidden)
            continue;
        QRect inked;
        for (const Stroke& stroke : object.strokes) {
            if (stroke.kind == Stroke::Kind::Mark)
                inked |= viewport.toCanvas(stroke.bounds()).toAlignedRect().adjusted(-3, -3, 3, 3);
        }
        inked &= area;
        if (inked.isEmpty()) continue;
        // A layer of its own lets the eraser take ink away.
        QImage layer(inked.size() * ratio, QImage::Format_ARGB32_Premultiplied);
        layer.setDevicePixelRatio(ratio);
        layer.fill(0);
        QPainter ink(&layer);
        ink.setRenderHint(QPainter::Antialiasing);
        ink.translate(-inked.topLeft());
        for (const Stroke& stroke : object.strokes) {
            if (stroke.kind == Stroke::Kind::Fix) continue;
            QColor colour =
                stroke.label == kObject && object.classId != kBackgroundClass ? kObjectInk : kBackgroundInk;
            if (object.inScene) colour = QColor(document.classOf(object.classId).colour);
            ink.setCompositionMode(stroke.kind == Stroke::Kind::Erase ? QPainter::CompositionMode_Clear
                                                                      : QPainter::CompositionMode_SourceOver);
            if (stroke.kind == Stroke::Kind::Mark)
                paintStroke(ink, stroke, viewport, colour.darker(220), 1.5);
            paintStroke(ink, stroke, viewport, colour, 0);
        }
        ink.end();
        painter.setOpacity(0.85);
        painter.drawImage(inked.topLeft(), layer);
        painter.setOpacity(1);
    }
}

void paintGuide(QPainter& painter, const QPainterPath& path, const QColor& colour) {
    painter.strokePath(path, QPen(QColor(0, 0, 0, 150), 3));
    painter.strokePath(path, QPen(colour, 1.3));
}

void paintBoxAndPolygon(QPainter& painter, const AnnotatedObject& object, const Viewport& viewport) {
    QPainterPath path;
    if (object.box) path.addRect(viewport.toCanvas(*object.box));
    QPolygonF polygon;
    for (const cv::Point2f point : object.polygon) polygon << viewport.toCanvas(point);
    if (!polygon.empty()) path.addPolygon(polygon << polygon.front());
    paintGuide(painter, path, kObjectInk);
}

void paintHandle(QPainter& painter, QPointF at, bool hot) {
    painter.setPen(QPen(Qt::black, 1));
    painter.setBrush(hot ? kObjectInk : QColor(Qt::white));
    painter.drawEllipse(at, hot ? 6 : 4, hot ? 6 : 4);
}

QRect legendArea(QRect canvas) {
    return {canvas.left() + 12, canvas.bottom() - 70, 220, 58};
}

void paintLegend(QPainter& painter, ViewMode mode, QRect canvas, std::optional<float> value) {
    const QRect area = legendArea(canvas);
    painter.setPen(Qt::NoPen);
    painter.setBrush(QColor(25, 25, 28, 215));
    painter.drawRoundedRect(area, 6, 6);
    const QRect words = area.adjusted(10, 4, -10, -3);
    const QRect bar(words.left(), area.center().y() - 4, words.width(), 10);
    QLinearGradient gradient(bar.topLeft(), bar.topRight());
    for (int stop = 0; stop <= 16; ++stop)
        gradient.setColorAt(stop / 16.0, QColor::fromRgba(rampColour(mode, static_cast<float>(stop) / 16)));
    painter.fillRect(bar, QColor(90, 90, 90));
    painter.fillRect(bar, gradient);
    const bool doubt = mode == ViewMode::Doubt;
    QFont font = painter.font();
    font.setPixelSize(12);
    painter.setFont(font);
    painter.setPen(Qt::white);
    painter.drawText(words, Qt::AlignLeft | Qt::AlignTop,
                     doubt ? QObject::tr("Doubt") : QObject::tr("Probability of object"));
    painter.drawText(words, Qt::AlignLeft | Qt::AlignBottom, doubt ? QObject::tr("sure") : "0%");
    painter.drawText(words, Qt::AlignRight | Qt::AlignBottom, doubt ? QObject::tr("brush here") : "100%");
    if (!value) return;
    painter.drawText(words, Qt::AlignRight | Qt::AlignTop, QString("%1%").arg(qRound(100 * *value)));
    painter.fillRect(QRectF(bar.left() + static_cast<double>(*value) * bar.width() - 1, bar.top() - 2, 2,
                            bar.height() + 4),
                     Qt::white);
}

}  // namespace tapcut
