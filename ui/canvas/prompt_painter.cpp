#include "ui/canvas/prompt_painter.h"

#include <QPainterPath>

namespace tapcut {

void paintGuide(QPainter& painter, const QPainterPath& path, const QColor& colour) {
    painter.strokePath(path, QPen(QColor(0, 0, 0, 150), 3));
    painter.strokePath(path, QPen(colour, 1.3));
}

void paintHighlight(QPainter& painter, const QPainterPath& outline, const Viewport& viewport) {
    const QPainterPath path =
        QTransform(viewport.zoom, 0, 0, viewport.zoom, viewport.origin.x(), viewport.origin.y()).map(outline);
    painter.fillPath(path, QColor(255, 255, 255, 84));
    // Wider lines take several times as long.
    painter.strokePath(path.translated(1, 1), QPen(QColor(0, 0, 0, 150), 0));
    painter.strokePath(path, QPen(Qt::white, 0));
}

void paintRegions(QPainter& painter, const Editor& editor, const Viewport& viewport) {
    QPainterPath path;
    const auto addLine = [&](const Vertices& points) {
        QPolygonF line;
        for (const cv::Point2f point : points) line << viewport.toCanvas(point);
        path.addPolygon(line);
    };
    addLine(editor.sketch());
    if (const AnnotatedObject* object = editor.current()) {
        if (const auto* box = object->prompts.find<BoundingBox>()) path.addRect(viewport.toCanvas(*box));
        if (const auto* polygon = object->prompts.find<Vertices>()) {
            addLine(*polygon);
            path.closeSubpath();
        }
    }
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
