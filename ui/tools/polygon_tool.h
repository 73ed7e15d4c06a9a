#pragma once

#include "ui/tools/tool.h"

namespace tapcut {

/// Draws the current object's rough outline, and then edits its points.
class PolygonTool final : public Tool {
public:
    void press(const Pointer& pointer) override;
    void drag(const Pointer& pointer) override;
    void release(const Pointer& pointer) override;
    bool key(int key, const Pointer& pointer) override;
    void reset() override;
    void paint(QPainter& painter, const Pointer& pointer, bool hovering) const override;
    QString hint(const Editor& editor) const override;

private:
    void close(Editor& editor);
    void removePoint(Editor& document, int index);

    int held_ = -1;
    int lastHeld_ = -1;
};

}  // namespace tapcut
