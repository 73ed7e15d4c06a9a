#include "ui/panels/editor_list.h"

#include <QBoxLayout>
#include <QLabel>

#include "ui/theme.h"

namespace tapcut {

EditorList::EditorList(const QString& title, QWidget* parent)
    : QWidget(parent), list_(new QListWidget), buttons_(new QToolBar) {
    list_->setObjectName(title);
    list_->setFocusPolicy(Qt::NoFocus);  // The keys stay with the canvas.
    list_->setUniformItemSizes(true);
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list_->setMinimumHeight(50);
    buttons_->setIconSize({16, 16});
    auto* heading = new QHBoxLayout;
    heading->addWidget(new QLabel("<b>" + title + "</b>"), 1);
    heading->addWidget(buttons_);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(heading);
    layout->addWidget(list_);
    setEnabled(false);
    // A click below the rows clears the list's selection, but not the editor's.
    connect(
        list_, &QListWidget::itemSelectionChanged, this,
        [this] {
            if (!list_->selectedItems().empty()) return;
            shown_.clear();
            refresh();
        },
        Qt::QueuedConnection);
}

void EditorList::addButton(const char* icon, const QString& tip, const std::function<void()>& action,
                           const std::function<bool()>& applies) {
    conditions_.emplace_back(buttons_->addAction(lineIcon(icon), tip, this, action), applies);
}

void EditorList::setEditor(Editor* editor) {
    editor_ = editor;
    setEnabled(editor != nullptr);
    refresh();
}

void EditorList::refresh() {
    for (const auto& [action, applies] : conditions_) action->setEnabled(editor_ != nullptr && applies());
    std::vector<Row> wanted = editor_ != nullptr ? rows() : std::vector<Row>();
    if (wanted == shown_) return;
    shown_ = std::move(wanted);
    const QSignalBlocker quiet(list_);
    while (list_->count() > std::ssize(shown_)) delete list_->item(list_->count() - 1);
    list_->setCurrentRow(-1);
    for (int index = 0; const Row& row : shown_) {
        QListWidgetItem* item = index < list_->count() ? list_->item(index) : new QListWidgetItem(list_);
        item->setText(row.text);
        item->setIcon(swatch(row.colour));
        item->setData(Qt::UserRole, row.key);
        if (row.checked) item->setCheckState(*row.checked ? Qt::Checked : Qt::Unchecked);
        if (row.current) list_->setCurrentItem(item);
        ++index;
    }
}

}  // namespace tapcut
