// Draws the image and its overlays at the screen's resolution, so that the cost does not grow with the image.
#pragma once

#include <QImage>

#include "ui/canvas/viewport.h"
#include "ui/document/open_image.h"

namespace tapcut {

enum class ViewMode { Mask, Outline, Probability, Doubt, Cutout };

struct Look {
    ViewMode mode = ViewMode::Probability;
    double opacity = 0.5;
    double brightness = 0;  ///< From -1 to 1, as is contrast.
    double contrast = 0;
    bool overlayHidden = false;
    bool highlights = true;  ///< The object under the pointer.

    bool operator==(const Look&) const = default;
};

/// The overlay for a value from 0 to 1 in the probability or the doubt view, with its own transparency.
QRgb rampColour(ViewMode mode, float value);

/// Empty in the views that show none.
ProbabilityMap mapShown(const LiveSolver& solver, ViewMode mode);

struct MaskLayer {
    RunMask mask;
    QRgb colour = 0;
    bool current = false;
    bool makeshift = false;  ///< Its outline is dashed.

    bool operator==(const MaskLayer&) const = default;
};

class Compositor {
public:
    /// `viewport` and `size` are in device pixels; `line` is an outline's width in them.
    QImage compose(const OpenImage& open, const Look& look, const Viewport& viewport, QSize size, int line,
                   QRgb surround);

private:
    void updatePicture(const std::shared_ptr<const Image>& image, const Look& look, const Viewport& viewport,
                       cv::Rect shown);

    cv::Mat3b picture_;  ///< The visible part of the image, which changes only with the view.
    std::tuple<std::shared_ptr<const Image>, Viewport, cv::Rect, double, double> pictureKey_;

    QImage composed_;  ///< More ink leaves it as it is, so that the solver gets the processor.
    std::tuple<std::vector<MaskLayer>, const void*, Look, Viewport, QSize, QRgb> composedKey_;
    cv::Mat1f map_;  ///< Held, so that its address in the key stays its own.
};

}  // namespace tapcut
