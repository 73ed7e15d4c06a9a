#pragma once

#include <QPainter>

#include "core/edit/editor.h"
#include "ui/canvas/viewport.h"

namespace tapcut {

/// The marks on screen. They are drawn from the pixels that they cover, and a stroke in progress piece by
/// piece, so the cost does not grow with the number of strokes.
class InkLayer {
public:
    /// `area` is the image's part of the canvas. `live` is the stroke in progress, if there is one.
    void paint(QPainter& painter, const Editor& editor, const Stroke* live, const Viewport& viewport,
               QRect area);

private:
    using Inks = std::vector<std::pair<RunMask, QRgb>>;

    void redraw(const Viewport& viewport, QRect area, double ratio);
    void extend(const Stroke& live, const QColor& colour, const Viewport& viewport, QRect area);

    QImage layer_;
    std::tuple<Viewport, QRect, double> view_;
    std::optional<Inks> inks_;  ///< Empty once a live stroke has been drawn over them.
    size_t livePoints_ = 0;
};

}  // namespace tapcut
