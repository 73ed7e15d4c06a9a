#pragma once

#include <QListWidget>
#include <QToolBar>

#include "ui/document/document.h"

namespace tapcut {

/// A titled list of some part of the document, with a row of buttons.
class DocumentList : public QWidget {
    Q_OBJECT

public:
    void setDocument(Document* document);

protected:
    struct Row {
        QString text;
        uint32_t colour = 0;
        QVariant key;
        std::optional<bool> checked;
        bool current = false;

        bool operator==(const Row&) const = default;
    };

    DocumentList(const QString& title, QWidget* parent);

    virtual std::vector<Row> rows() const = 0;

    /// The button is enabled while `applies` holds.
    void addButton(const char* icon, const QString& tip, const std::function<void()>& action,
                   const std::function<bool()>& applies);

    Document& document() const { return *document_; }
    QListWidget* list() const { return list_; }

private:
    void refresh();

    Document* document_ = nullptr;
    QListWidget* list_;
    QToolBar* buttons_;
    std::vector<std::pair<QAction*, std::function<bool()>>> conditions_;
    std::vector<Row> shown_;
};

}  // namespace tapcut
