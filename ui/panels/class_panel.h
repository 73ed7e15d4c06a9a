#pragma once

#include "ui/panels/editor_list.h"

namespace tapcut {

class ClassPanel : public EditorList {
    Q_OBJECT

public:
    explicit ClassPanel(QWidget* parent = nullptr);

private:
    std::vector<Row> rows() const override;
    std::optional<std::string> askName(const QString& title, const std::string& old);
    void rename();
    void recolour();
    void remove();
};

}  // namespace tapcut
