// Pixels as a file holds them, and their mapping to the 8-bit colour that is segmented.
#pragma once

#include <memory>
#include <opencv2/core.hpp>
#include <string>
#include <vector>

namespace tapcut {

struct Raster {
    cv::Mat samples;                ///< Grey or indices, BGR, or BGR and alpha; of any depth.
    std::vector<uint32_t> palette;  ///< 0xAARRGGBB, if the samples are indices.
    bool hasAlpha = false;          ///< Without it a fourth channel is only padding.
    bool shownInverted =
        false;            ///< As labels its values are the opposite of these, like those of ImageJ's masks.
    std::string profile;  ///< ICC.
    std::shared_ptr<const void> owner;  ///< Of the samples' memory, where a decoder keeps that.

    cv::Size size() const { return samples.size(); }
};

/// Deeper samples are stretched over the range that they use.
cv::Mat3b toBgr(const Raster& raster);

/// With the values as they are if a PNG can hold them, and else as toBgr gives them.
Raster storedImage(const Raster& raster);

/// Grey, with 0 and 255.
Raster maskImage(const cv::Mat1b& mask);
/// As 0xRRGGBB.
int vocColour(int index);
/// Class indices, with Pascal VOC's palette.
Raster classImage(const cv::Mat1b& classes);
/// 16-bit grey, with 65535 for certainty.
Raster probabilityImage(const cv::Mat1f& probability);
Raster transparentImage(const cv::Mat4b& bgra);

}  // namespace tapcut
