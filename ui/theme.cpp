#include "ui/theme.h"

#include <QApplication>
#include <QIconEngine>
#include <QPainter>
#include <QResource>
#include <QSvgRenderer>

namespace tapcut {
namespace {

class DrawnIcon final : public QIconEngine {
public:
    using Draw = std::function<void(QPainter&, const QRectF&, QIcon::Mode)>;

    explicit DrawnIcon(Draw draw) : draw_(std::move(draw)) {}

    QIconEngine* clone() const override { return new DrawnIcon(draw_); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State /*state*/) override {
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        draw_(*painter, rect, mode);
        painter->restore();
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        QPixmap result(size);
        result.fill(Qt::transparent);
        QPainter painter(&result);
        paint(&painter, result.rect(), mode, state);
        return result;
    }

private:
    Draw draw_;
};

QPalette paletteOf(const QColor& window, const QColor& button, const QColor& base, const QColor& text) {
    QPalette palette(button, window);
    palette.setColor(QPalette::Base, base);
    palette.setColor(QPalette::AlternateBase, window);
    palette.setColor(QPalette::Highlight, QColor(0x2b, 0x6f, 0xc4));
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::PlaceholderText, Qt::gray);
    for (const QPalette::ColorRole role : {QPalette::Text, QPalette::WindowText, QPalette::ButtonText}) {
        palette.setColor(role, text);
        palette.setColor(QPalette::Disabled, role, QColor(0x8a, 0x8a, 0x8e));
    }
    return palette;
}

}  // namespace

void applyTheme(Theme theme) {
    static const QPalette system = QApplication::palette();
    const QPalette dark =
        paletteOf({0x2e, 0x30, 0x34}, {0x3c, 0x3f, 0x44}, {0x22, 0x23, 0x26}, {0xe6, 0xe6, 0xe8});
    const QPalette light = paletteOf({0xf2, 0xf2, 0xf4}, {0xf2, 0xf2, 0xf4}, Qt::white, {0x20, 0x20, 0x24});
    const QPalette& chosen = theme == Theme::Dark ? dark : light;
    QApplication::setPalette(theme == Theme::System ? system : chosen);
}

QIcon lineIcon(const QString& name) {
    const QByteArray drawing = QResource(":/icons/" + name + ".svg").uncompressedData();
    return QIcon(new DrawnIcon([drawing](QPainter& painter, const QRectF& rect, QIcon::Mode mode) {
        const QColor ink = QApplication::palette().color(
            mode == QIcon::Disabled ? QPalette::Disabled : QPalette::Active, QPalette::ButtonText);
        QSvgRenderer(QByteArray(drawing).replace("currentColor", ink.name().toLatin1()))
            .render(&painter, rect);
    }));
}

QIcon swatch(uint32_t colour) {
    return QIcon(new DrawnIcon([colour](QPainter& painter, const QRectF& rect, QIcon::Mode /*mode*/) {
        const double margin = rect.width() / 10;
        painter.setPen(QColor(colour).darker(140));
        painter.setBrush(QColor(colour));
        painter.drawRoundedRect(rect.adjusted(margin, margin, -margin, -margin), 2 * margin, 2 * margin);
    }));
}

}  // namespace tapcut
