#include "ui/panels/object_panel.h"

#include <QInputDialog>

namespace tapcut {

ObjectPanel::ObjectPanel(QWidget* parent) : DocumentList(tr("Objects"), parent) {
    const auto hasCurrent = [this] { return document().current() != nullptr; };
    addButton(
        "accept", tr("Accept the object and start the next (Enter)"), [this] { document().accept(); },
        [this, hasCurrent] { return hasCurrent() && !document().sceneMode(); });
    addButton(
        "rename", tr("Rename the object (F2)"), [this] { renameCurrent(); }, hasCurrent);
    addButton(
        "delete", tr("Delete the object (Del)"), [this] { document().removeItem(document().current()->id); },
        hasCurrent);
    list()->setToolTip(tr("Click an object to reopen it, or clear its box to hide it."));
    connect(list(), &QListWidget::itemPressed, this,
            [this](const QListWidgetItem* item) { document().select(item->data(Qt::UserRole).toInt()); });
    connect(list(), &QListWidget::itemChanged, this, [this](const QListWidgetItem* item) {
        document().setItemHidden(item->data(Qt::UserRole).toInt(), item->checkState() != Qt::Checked);
    });
    connect(list(), &QListWidget::itemDoubleClicked, this, &ObjectPanel::renameCurrent);
}

std::vector<DocumentList::Row> ObjectPanel::rows() const {
    std::vector<Row> all;
    std::map<std::string, int> counts;
    for (const auto& item : document().items()) {
        const AnnotatedObject& object = item->object;
        const ObjectClass& own = document().classOf(object.classId);
        const std::string usual =
            object.inScene ? text(own.name, " (scene)") : text(own.name, " ", ++counts[own.id]);
        all.push_back({QString::fromStdString(object.name.empty() ? usual : object.name), own.colour,
                       item->id, !object.hidden, item.get() == document().current()});
    }
    return all;
}

void ObjectPanel::renameCurrent() {
    if (document().current() == nullptr) return;
    const int id = document().current()->id;
    bool accepted = false;
    const QString name =
        QInputDialog::getText(this, tr("Rename the object"), tr("Name:"), QLineEdit::Normal,
                              QString::fromStdString(document().current()->object.name), &accepted);
    if (accepted) document().renameItem(id, name.simplified().toStdString());
}

}  // namespace tapcut
