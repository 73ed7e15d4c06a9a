#pragma once

#include "ui/panels/editor_list.h"

namespace tapcut {

class ObjectPanel : public EditorList {
    Q_OBJECT

public:
    explicit ObjectPanel(QWidget* parent = nullptr);

    void renameCurrent();

private:
    std::vector<Row> rows() const override;
};

}  // namespace tapcut
