// Images whose pixels are labels: true masks, scribbles and rough masks. docs/formats.md has the rules.
#pragma once

#include <opencv2/core.hpp>
#include <set>

#include "core/base/run_mask.h"
#include "core/io/files.h"

namespace tapcut {

/// A file's pixels before anyone has decided what they mean.
struct RawLabels {
    enum class Kind { Palette, Grey, Colour };

    Path path;
    Kind kind = Kind::Grey;
    cv::Mat1i values;          ///< Indices, grey levels, or 0xRRGGBB.
    cv::Mat1b transparent;     ///< Empty if the file has no alpha.
    std::vector<int> palette;  ///< 0xRRGGBB.
    int white = 255;
    std::set<int> distinct;  ///< Of the opaque pixels; cut off at a few hundred.
};

RawLabels readRawLabels(const Path& path);

/// Each pixel as R + 256 G + 65536 B.
cv::Mat1i readColourCodes(const Path& path);

/// A mask for each value but 0.
std::map<int, RunMask> masksByValue(const cv::Mat1i& values);

/// Classes, with kUnmarked where nothing was drawn.
cv::Mat1b readScribbles(const Path& path);

/// From 0 to 255.
cv::Mat1b readRoughMask(const Path& path);

/// What a folder's masks mean, judged over all of them: one file may hold no object, or only one class.
class MaskCoding {
public:
    void observe(const RawLabels& mask);

    /// Throws if the values seen could mean several things. `ignored` is a value that marks pixels to
    /// leave out, such as a trimap's 128.
    void settle(std::optional<int> ignored);

    /// Class indices, with kUnmarked for ignored pixels.
    cv::Mat1b classesOf(const RawLabels& mask) const;

    int highestClass() const;

    /// Whether the values are too large for classes, and so number the objects of one.
    bool numbersObjects() const { return numbersObjects_; }

private:
    std::set<int> indices_;  ///< Of palette masks.
    std::set<int> levels_;   ///< Of grey masks.
    std::set<int> colours_;
    Path example_;
    bool numbersObjects_ = false;
    bool hasSplitMasks_ = false;  ///< Those that are black and white, whatever their values.
    std::map<RawLabels::Kind, std::map<int, uint8_t>> classOf_;
};

}  // namespace tapcut
