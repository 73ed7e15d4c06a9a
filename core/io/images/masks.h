// Images whose pixels are labels: true masks, scribbles and rough masks. docs/formats.md has the rules.
#pragma once

#include <functional>
#include <opencv2/core.hpp>
#include <set>

#include "core/base/run_mask.h"
#include "core/io/files/files.h"

namespace tapcut {

/// A file's pixels before anyone has decided what they mean.
struct RawLabels {
    enum class Kind { Palette, Grey, Colour };

    Path path;
    Kind kind = Kind::Grey;
    cv::Mat1i values;          ///< Indices, grey levels, or 0xRRGGBB.
    cv::Mat1b transparent;     ///< Empty if no pixel is.
    std::vector<int> palette;  ///< 0xRRGGBB.
    int white = 255;
    std::set<int> distinct;  ///< Of the opaque pixels; cut off at a few hundred.
    bool smoothed = false;   ///< Black and white with a ramp between them, from blurring or from JPEG.

    /// An editor that saves black and white strokes with a palette orders it as it likes.
    bool isBlackAndWhitePalette() const;

    /// `convert` is asked once for each run of equal values.
    cv::Mat1b converted(const std::function<uint8_t(int)>& convert, uint8_t whereTransparent) const;
};

RawLabels readRawLabels(const Path& path);

/// Each pixel as R + 256 G + 65536 B.
cv::Mat1i readColourCodes(const Path& path);

/// Classes, with kUnmarked where nothing was drawn.
cv::Mat1b readScribbles(const Path& path);

/// From 0 to 255.
cv::Mat1b readRoughMask(const Path& path);

}  // namespace tapcut
