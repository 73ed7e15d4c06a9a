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
    void paint(QPainter& painter, const Pointer& pointer, bool hovering) const override;
    QString hint(const Document& document) const override;

private:
    Stroke::Kind kind_;
    const BrushSettings& settings_;
    cv::Point last_;
    bool started_ = false;
};

}  // namespace tapcut
