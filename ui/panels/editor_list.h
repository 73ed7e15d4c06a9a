#pragma once

#include <QListWidget>
#include <QToolBar>

#include "core/edit/editor.h"

namespace tapcut {

/// A titled list of some part of the annotation, with a row of buttons.
class EditorList : public QWidget {
    Q_OBJECT

public:
    void setEditor(Editor* editor);
    void refresh();

protected:
    struct Row {
        QString text;
        uint32_t colour = 0;
        QVariant key;
        std::optional<bool> checked;
        bool current = false;

        bool operator==(const Row&) const = default;
    };

    EditorList(const QString& title, QWidget* parent);

    virtual std::vector<Row> rows() const = 0;

    /// The button is enabled while `applies` holds.
    void addButton(const char* icon, const QString& tip, const std::function<void()>& action,
                   const std::function<bool()>& applies);

    Editor& editor() const { return *editor_; }
    QListWidget* list() const { return list_; }

private:
    Editor* editor_ = nullptr;
    QListWidget* list_;
    QToolBar* buttons_;
    std::vector<std::pair<QAction*, std::function<bool()>>> conditions_;
    std::vector<Row> shown_;
};

}  // namespace tapcut
