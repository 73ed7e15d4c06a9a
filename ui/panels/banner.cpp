#include "ui/panels/banner.h"

#include <QBoxLayout>
#include <QToolButton>

#include "ui/theme.h"

namespace tapcut {

Banner::Banner(QWidget* parent) : QFrame(parent), label_(new QLabel) {
    constexpr int kLongestLines = 6;
    setStyleSheet("tapcut--Banner { background: rgba(230, 159, 0, 70); border-bottom: 1px solid #e69f00; }");
    label_->setTextFormat(Qt::PlainText);
    label_->setWordWrap(true);
    label_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label_->setFocusPolicy(Qt::NoFocus);
    label_->setAlignment(Qt::AlignTop);
    label_->setMaximumHeight(kLongestLines * fontMetrics().lineSpacing());
    label_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* close = new QToolButton;
    close->setIcon(lineIcon("close"));
    close->setToolTip(tr("Dismiss"));
    close->setAutoRaise(true);
    close->setFocusPolicy(Qt::NoFocus);
    connect(close, &QToolButton::clicked, this, &QWidget::hide);
    auto* layout = new QHBoxLayout(this);
    layout->addWidget(label_, 1);
    layout->addWidget(close, 0, Qt::AlignTop);
    hide();
}

void Banner::tell(const QString& message) {
    label_->setText(message);
    setVisible(!message.isEmpty());
}

void Banner::add(const QString& more) {
    if (!message().contains(more)) tell((more + "\n" + message()).trimmed());
}

void Banner::withdraw(const QString& outdated) {
    tell(message().remove(outdated).trimmed());
}

}  // namespace tapcut
