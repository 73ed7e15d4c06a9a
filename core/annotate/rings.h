// Masks as polygons, for the formats that hold nothing else.
#pragma once

#include "core/base/run_mask.h"

namespace tapcut {

using Ring = std::vector<cv::Point2f>;

/// Tools differ in what a polygon's coordinates mean.
enum class RingStyle {
    Corners,  ///< Pixel corners; a pixel is inside if its centre is.
    Pixels,   ///< Pixel indices; the pixels on the outline are inside too, as in labelme.
};

/// For each connected part its outline, and then its holes. They give the mask back exactly.
std::vector<std::vector<Ring>> traceParts(const RunMask& mask, RingStyle style);

/// One ring per part with its holes joined to it by bridges of no width, or one for all the parts. They
/// have as few points as keep an IoU of 0.995 with the mask, and at least three.
std::vector<Ring> ringsOf(const RunMask& mask, RingStyle style, bool single);

/// Clipped to `frame`.
RunMask maskOfRing(const Ring& ring, RingStyle style, cv::Rect frame);

}  // namespace tapcut
