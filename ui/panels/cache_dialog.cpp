#include "ui/panels/cache_dialog.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QLabel>
#include <QPushButton>

#include "core/io/weights/embedding_shelf.h"
#include "core/io/weights/sam_weights.h"
#include "ui/qt_bridge.h"

namespace tapcut {

void showCacheDialog(QWidget* parent) {
    const EmbeddingShelf shelf;
    QDialog dialog(parent);
    dialog.setWindowTitle(QObject::tr("Weights and cache"));
    const auto plain = [](const QString& words) {
        auto* label = new QLabel(words);
        label->setTextFormat(Qt::PlainText);
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
        return label;
    };
    QLabel* used = plain({});
    used->setObjectName("used");
    const auto showUse = [&] {
        used->setText(QObject::tr("%1 GB").arg(static_cast<double>(shelf.usedBytes()) / 1e9, 0, 'f', 2));
    };
    showUse();
    auto* limit = new QDoubleSpinBox;
    limit->setRange(0, 1e5);
    limit->setSuffix(QObject::tr(" GB"));
    limit->setValue(static_cast<double>(EmbeddingShelf::limit()) / 1e9);
    const double before = limit->value();
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    QPushButton* clear = buttons->addButton(QObject::tr("Clear the cache"), QDialogButtonBox::ResetRole);
    clear->setObjectName("clear");
    QObject::connect(clear, &QPushButton::clicked, [&] {
        shelf.clear();
        showUse();
    });
    QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);

    auto* form = new QFormLayout(&dialog);
    form->addRow(plain(
        QObject::tr("The cache keeps what the network has seen in each image, so that it opens at once next "
                    "time.\nIt holds none of your work, and what was used longest ago goes first.")));
    form->addRow(QObject::tr("Weights"), plain(toQString(samFolder())));
    form->addRow(QObject::tr("Cache"), plain(toQString(shelf.folder())));
    form->addRow(QObject::tr("In use"), used);
    form->addRow(QObject::tr("At most"), limit);
    form->addRow(buttons);
    if (dialog.exec() == QDialog::Accepted && limit->value() != before)
        shelf.setLimit(std::llround(limit->value() * 1e9));
}

}  // namespace tapcut
