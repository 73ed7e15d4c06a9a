#include "ui/panels/loss_curve.h"

#include <QPainter>

namespace tapcut {

LossCurve::LossCurve(QWidget* parent) : QWidget(parent) {
    setMinimumSize(460, 150);
}

void LossCurve::add(const QString& step, double loss) {
    if (steps_.empty() || steps_.back().first != step) steps_.push_back({step, {}});
    steps_.back().second << loss;
    update();
}

void LossCurve::clear() {
    steps_.clear();
    update();
}

void LossCurve::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), palette().base());
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(palette().placeholderText().color());
    if (steps_.empty())
        return painter.drawText(rect(), Qt::AlignCenter, tr("The error is drawn here as training goes on."));
    const double each =
        static_cast<double>(width()) / static_cast<double>(std::max<qsizetype>(steps_.size(), 2));
    for (int index = 0; const auto& [name, losses] : steps_) {
        const QRectF area = QRectF(index++ * each, 0, each, height()).adjusted(10, 6, -10, -10);
        const QRectF plot = area.adjusted(0, fontMetrics().height() + 6, 0, 0);
        const double highest = std::max(std::ranges::max(losses), 1e-9);
        QPolygonF line;
        for (const double loss : losses) {
            const double along = static_cast<double>(line.size()) /
                                 static_cast<double>(std::max<qsizetype>(losses.size() - 1, 12));
            line << QPointF(plot.left() + plot.width() * along,
                            plot.bottom() - plot.height() * loss / highest);
        }
        painter.setPen(palette().text().color());
        painter.drawText(area, Qt::AlignTop | Qt::AlignLeft,
                         tr("Error of the %1: %2").arg(name).arg(losses.back(), 0, 'f', 3));
        painter.setPen(palette().placeholderText().color());
        painter.drawPolyline(QPolygonF({plot.topLeft(), plot.bottomLeft(), plot.bottomRight()}));
        painter.setPen(QPen(palette().highlight(), 2));
        painter.drawPolyline(line);
    }
}

}  // namespace tapcut
