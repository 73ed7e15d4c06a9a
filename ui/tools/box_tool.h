#pragma once

#include "ui/tools/tool.h"

namespace tapcut {

/// Draws the current object's box, or drags one of its corners.
class BoxTool final : public Tool {
public:
    void press(const Pointer& pointer) override;
    void drag(const Pointer& pointer) override;
    bool key(int key, const Pointer& pointer) override;
    void paint(QPainter& painter, const Pointer& pointer, bool hovering) const override;
    QString hint(const Editor& editor) const override;

private:
    cv::Point anchor_;
    bool holdsCorner_ = false;
};

}  // namespace tapcut
