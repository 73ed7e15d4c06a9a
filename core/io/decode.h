// Image files to pixels, exactly as stored but upright.
#pragma once

#include <QImage>
#include <opencv2/core.hpp>

#include "core/io/files.h"

namespace tapcut {

inline constexpr double kMostPixels = 250e6;

/// Pages count from 1. With page 0 a file of several pages is refused, so that none is dropped in silence.
/// Grey TIFFs, which may hold any type of number, arrive in `grey`; all else arrives in `image`.
struct Decoded {
    QImage image;
    cv::Mat grey;
};
Decoded decode(const Path& path, int page = 0);

/// For a file within a file; `path` is for messages.
Decoded decode(const Path& path, QByteArray bytes, int directory = 0);

/// Shares the image's memory.
inline cv::Mat asMat(const QImage& image, int type) {
    return {image.height(), image.width(), type, const_cast<uchar*>(image.constBits()),
            static_cast<size_t>(image.bytesPerLine())};
}

/// Shares the matrix's memory.
inline QImage asImage(const cv::Mat& mat, QImage::Format format) {
    return {mat.data, mat.cols, mat.rows, static_cast<qsizetype>(mat.step), format};
}

}  // namespace tapcut
