#include "ui/panels/object_panel.h"

#include <QInputDialog>

#include "core/base/error.h"

namespace tapcut {

ObjectPanel::ObjectPanel(QWidget* parent) : EditorList(tr("Objects"), parent) {
    const auto hasCurrent = [this] { return editor().current() != nullptr; };
    addButton(
        "accept", tr("Accept the object and start the next (Enter)"), [this] { editor().accept(); },
        [this, hasCurrent] { return hasCurrent() && !editor().paintsScene(); });
    addButton(
        "rename", tr("Rename the object (F2)"), [this] { renameCurrent(); }, hasCurrent);
    addButton(
        "delete", tr("Delete the object (Del)"), [this] { editor().remove(editor().current()->id); },
        hasCurrent);
    list()->setToolTip(tr("Click an object to reopen it, or clear its box to hide it."));
    connect(list(), &QListWidget::itemPressed, this,
            [this](const QListWidgetItem* item) { editor().select(item->data(Qt::UserRole).toInt()); });
    connect(list(), &QListWidget::itemChanged, this, [this](const QListWidgetItem* item) {
        editor().setHidden(item->data(Qt::UserRole).toInt(), item->checkState() != Qt::Checked);
    });
    connect(list(), &QListWidget::itemDoubleClicked, this, &ObjectPanel::renameCurrent);
}

std::vector<EditorList::Row> ObjectPanel::rows() const {
    std::vector<Row> all;
    std::map<std::string, int> counts;
    for (const auto& item : editor().objects()) {
        const AnnotatedObject& object = *item;
        const ObjectClass& own = classOf(object.classId, editor().classes());
        const std::string usual =
            object.inScene ? text(own.name, " (scene)") : text(own.name, " ", ++counts[own.id]);
        all.push_back({QString::fromStdString(object.name.empty() ? usual : object.name), own.colour,
                       item->id, !object.hidden, item.get() == editor().current()});
    }
    return all;
}

void ObjectPanel::renameCurrent() {
    if (editor().current() == nullptr) return;
    const int id = editor().current()->id;
    bool accepted = false;
    const QString name = QInputDialog::getText(this, tr("Rename the object"), tr("Name:"), QLineEdit::Normal,
                                               QString::fromStdString(editor().current()->name), &accepted);
    if (accepted) editor().rename(id, name.simplified().toStdString());
}

}  // namespace tapcut
