#pragma once

#include <QPointF>
#include <QRectF>
#include <QTransform>
#include <cmath>
#include <opencv2/core/types.hpp>

namespace tapcut {

/// Where the image lies in the canvas. Canvas coordinates are Qt's logical pixels.
struct Viewport {
    double zoom = 1;
    QPointF origin;  ///< Of the image's top left corner.

    QPointF toImage(QPointF canvas) const { return (canvas - origin) / zoom; }
    QPointF toCanvas(QPointF image) const { return image * zoom + origin; }
    QPointF toCanvas(cv::Point2f image) const { return toCanvas(QPointF(image.x, image.y)); }
    QRectF toCanvas(cv::Rect image) const {
        return {toCanvas(QPointF(image.x, image.y)), QSizeF(image.width, image.height) * zoom};
    }

    cv::Point pixelAt(QPointF canvas) const {
        const QPointF at = toImage(canvas);
        return {static_cast<int>(std::floor(at.x())), static_cast<int>(std::floor(at.y()))};
    }

    bool operator==(const Viewport&) const = default;
};

}  // namespace tapcut
