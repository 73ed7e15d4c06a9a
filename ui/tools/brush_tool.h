#pragma once

#include "ui/tools/tool.h"

namespace tapcut {

struct BrushSettings {
    int size = 9;
    bool swapped = false;  ///< The left button paints the background.
};

/// The brush, the eraser and the pixel brush.
class BrushTool final : public Tool {
public:
    BrushTool(Stroke::Kind kind, const BrushSettings& settings) : kind_(kind), settings_(settings) {}

    void press(const Pointer& pointer) override;
    void drag(const Pointer& pointer) override;
    void release(const Pointer& pointer) override;
    const Stroke* stroke() const override { return stroke_ ? &*stroke_ : nullptr; }
    std::optional<Stroke> firstClick(const Pointer& pointer) const override;
    void reset() override { stroke_.reset(); }
    void paint(QPainter& painter, const Pointer& pointer, bool hovering) const override;
    QString hint(const Editor& editor) const override;

private:
    Stroke::Kind kind_;
    const BrushSettings& settings_;
    std::optional<Stroke> stroke_;
};

}  // namespace tapcut
