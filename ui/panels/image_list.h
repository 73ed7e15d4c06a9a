#pragma once

#include <QListView>

#include "ui/document/folder_model.h"

namespace tapcut {

/// The folder's thumbnails, each with its name and its state.
class ImageList : public QListView {
    Q_OBJECT

public:
    explicit ImageList(FolderModel& model, QWidget* parent = nullptr);

    QSize sizeHint() const override { return {170, 400}; }
};

}  // namespace tapcut
