#include "ui/panels/welcome_page.h"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

#include "ui/theme.h"

namespace tapcut {

QWidget* makeWelcomePage(const QList<QAction*>& actions) {
    auto* page = new QWidget;
    auto* layout = new QVBoxLayout(page);
    auto* logo = new QLabel;
    logo->setPixmap(lineIcon("tapcut").pixmap(QSize(88, 88), page->devicePixelRatioF()));
    layout->addStretch(3);
    layout->addWidget(logo, 0, Qt::AlignHCenter);
    layout->addWidget(new QLabel("<h2>" + QObject::tr("Drop an image or a folder here") + "</h2>"), 0,
                      Qt::AlignHCenter);
    layout->addWidget(
        new QLabel(QObject::tr("Then brush the object, or draw a box or a rough polygon around it.")), 0,
        Qt::AlignHCenter);
    layout->addSpacing(18);
    for (QAction* action : actions) {
        auto* button = new QPushButton(action->text().remove('&'));
        button->setObjectName(action->objectName() + " button");
        button->setMinimumSize(260, 34);
        QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
        layout->addWidget(button, 0, Qt::AlignHCenter);
    }
    layout->addStretch(4);
    return page;
}

}  // namespace tapcut
