#include "ui/panels/class_panel.h"

#include <QColorDialog>
#include <QInputDialog>
#include <QMessageBox>

namespace tapcut {

ClassPanel::ClassPanel(QWidget* parent) : EditorList(tr("Classes"), parent) {
    const auto always = [] { return true; };
    addButton(
        "add", tr("Add a class"),
        [this] {
            if (const auto name = askName(tr("Add a class"), {})) editor().addClass(*name);
        },
        [this] { return editor().classes().size() < kMostClasses; });
    addButton(
        "rename", tr("Rename the class"), [this] { rename(); }, always);
    addButton(
        "brush", tr("Change the class's colour"), [this] { recolour(); }, always);
    addButton(
        "delete", tr("Delete the class"), [this] { remove(); },
        [this] { return editor().classes().size() > 1; });
    connect(list(), &QListWidget::itemPressed, this, [this](const QListWidgetItem* item) {
        editor().chooseClass(item->data(Qt::UserRole).toString().toStdString());
    });
    connect(list(), &QListWidget::itemDoubleClicked, this, &ClassPanel::rename);
}

std::vector<EditorList::Row> ClassPanel::rows() const {
    std::vector<Row> all;
    for (const ObjectClass& one : editor().classes()) {
        all.push_back(
            {QString("%1   %2").arg(QString::number(all.size() + 1), QString::fromStdString(one.name)),
             one.colour,
             QString::fromStdString(one.id),
             {},
             one.id == editor().currentClass()});
    }
    return all;
}

std::optional<std::string> ClassPanel::askName(const QString& title, const std::string& old) {
    for (QString label = tr("Name:");; label = tr("Another class has that name. Name:")) {
        const std::string name =
            QInputDialog::getText(this, title, label, QLineEdit::Normal, QString::fromStdString(old))
                .simplified()
                .toStdString();
        if (name.empty() || name == old) return {};
        const bool reserved = name == kBackgroundClass || name == kIgnoredClass;
        if (!reserved &&
            std::ranges::find(editor().classes(), name, &ObjectClass::name) == editor().classes().end())
            return name;
    }
}

void ClassPanel::rename() {
    ObjectClass changed = classOf(editor().currentClass(), editor().classes());
    const std::optional<std::string> name = askName(tr("Rename the class"), changed.name);
    if (!name) return;
    changed.name = *name;
    editor().changeClass(changed);
}

void ClassPanel::recolour() {
    ObjectClass changed = classOf(editor().currentClass(), editor().classes());
    const QColor colour = QColorDialog::getColor(QColor(changed.colour), this);
    if (!colour.isValid()) return;
    changed.colour = colour.rgb() & 0xffffffU;
    editor().changeClass(changed);
}

void ClassPanel::remove() {
    const ObjectClass gone = classOf(editor().currentClass(), editor().classes());
    QMessageBox question(QMessageBox::Question, tr("Delete the class"),
                         tr("Delete \"%1\" and its objects in this image?\n\nOther images keep theirs, and "
                            "the class comes back when you edit one of them.")
                             .arg(QString::fromStdString(gone.name)),
                         QMessageBox::Yes | QMessageBox::Cancel, this);
    question.setTextFormat(Qt::PlainText);
    if (question.exec() == QMessageBox::Yes) editor().removeClass(gone.id);
}

}  // namespace tapcut
