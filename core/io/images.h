// Photographs in, and results out as PNG.
#pragma once

#include <QImage>
#include <opencv2/core.hpp>

#include "core/io/decode.h"
#include "core/io/image_names.h"

namespace tapcut {

/// Upright 8-bit BGR. Deeper images are stretched over the range that they use.
cv::Mat3b toBgr(Decoded decoded);

inline cv::Mat3b readImage(const Path& path, int page = 0) {
    return toBgr(decode(path, page));
}

/// With the values as they are stored if a PNG can hold them, and else as toBgr gives them.
QImage storedImage(Decoded decoded);

/// A grey image of 0 and 255.
QImage maskImage(const cv::Mat1b& mask);

/// As 0xRRGGBB.
int vocColour(int index);

/// A palette image of class indices, in Pascal VOC's colours.
QImage classImage(const cv::Mat1b& classes);

/// 16-bit grey, with 65535 for certainty.
QImage probabilityImage(const cv::Mat1f& probability);

QImage greyImage(const cv::Mat& values);  ///< 8 or 16 bits.
QImage colourImage(const cv::Mat3b& bgr);
QImage transparentImage(const cv::Mat4b& bgra);

/// Throws unless the name ends in .png, which is the only thing that writePng writes.
void requirePngName(const Path& path);

inline constexpr int kQuickPng = 85;  ///< The quality that selects zlib's fastest level.

QByteArray encode(const QImage& image, const char* format, int quality = kQuickPng);

/// `source` is stored in the file, to tell later whether it is up to date.
void writePng(const Path& path, QImage image, const QString& source = {});
QString sourceOf(const Path& png);

}  // namespace tapcut
