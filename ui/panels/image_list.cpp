#include "ui/panels/image_list.h"

#include <QPainter>
#include <QStyledItemDelegate>

namespace tapcut {
namespace {

constexpr int kPictureHeight = 84;

void paintBadge(QPainter& painter, QPoint topRight, const QModelIndex& index) {
    using State = ImageStatus::State;
    const auto state = static_cast<State>(index.data(FolderModel::kStateRole).toInt());
    if (state == State::Untouched) return;
    QString words = state == State::Done ? QObject::tr("✓ done") : QObject::tr("started");
    if (state == State::Proposed)
        words = QObject::tr("doubt %1%").arg(qRound(100 * index.data(FolderModel::kDoubtRole).toDouble()));
    QFont font = painter.font();
    font.setPixelSize(11);
    painter.setFont(font);
    QRect badge(0, 0, painter.fontMetrics().horizontalAdvance(words) + 12, 17);
    badge.moveTopRight(topRight);
    const std::array<QColor, 4> colours = {QColor(), QColor(0xb3, 0x4d, 0x00), QColor(0x50, 0x55, 0x60),
                                           QColor(0x00, 0x7a, 0x58)};
    painter.setPen(Qt::NoPen);
    painter.setBrush(colours[static_cast<int>(state)]);
    painter.drawRoundedRect(badge, 8, 8);
    painter.setPen(Qt::white);
    painter.drawText(badge, Qt::AlignCenter, words);
}

class ThumbnailDelegate final : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const override {
        return {100, kPictureHeight + option.fontMetrics.height() + 12};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const bool selected = option.state.testFlag(QStyle::State_Selected);
        painter->save();
        painter->setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
        if (selected) painter->fillRect(option.rect, option.palette.highlight());
        const QRect inner = option.rect.adjusted(6, 5, -6, -4);
        const QRect frame(inner.topLeft(), QSize(inner.width(), kPictureHeight));
        const auto thumbnail = index.data(Qt::DecorationRole).value<QImage>();
        QRect picture({}, thumbnail.size().scaled(frame.size(), Qt::KeepAspectRatio));
        picture.moveCenter(frame.center());
        painter->drawImage(picture, thumbnail);
        painter->setPen(option.palette.color(selected ? QPalette::HighlightedText : QPalette::Text));
        painter->drawText(
            inner, Qt::AlignHCenter | Qt::AlignBottom,
            option.fontMetrics.elidedText(index.data().toString(), Qt::ElideMiddle, inner.width()));
        paintBadge(*painter, frame.topRight() + QPoint(-2, 2), index);
        painter->restore();
    }
};

}  // namespace

ImageList::ImageList(FolderModel& model, QWidget* parent) : QListView(parent) {
    setModel(&model);
    setItemDelegate(new ThumbnailDelegate(this));
    setUniformItemSizes(true);
    setFocusPolicy(Qt::NoFocus);
    setVerticalScrollMode(ScrollPerPixel);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
}

}  // namespace tapcut
