// What is drawn over the composed image: the prompts being edited, and the legend.
#pragma once

#include <QPainter>

#include "ui/canvas/compositor.h"

namespace tapcut {

inline const QColor kObjectInk(0xff, 0x8a, 0x1e);
inline const QColor kBackgroundInk(0x2a, 0x7f, 0xff);

/// The current object's box and polygon, and the polygon that is not closed yet.
void paintRegions(QPainter& painter, const Editor& editor, const Viewport& viewport);

/// `outline` is in the image's pixels.
void paintHighlight(QPainter& painter, const QPainterPath& outline, const Viewport& viewport);

/// A light line on a dark one, which shows on any image.
void paintGuide(QPainter& painter, const QPainterPath& path, const QColor& colour = Qt::white);
void paintHandle(QPainter& painter, QPointF at, bool hot);

/// `value` is the one under the cursor, if any.
void paintLegend(QPainter& painter, ViewMode mode, QRect canvas, std::optional<float> value);
QRect legendArea(QRect canvas);

}  // namespace tapcut
