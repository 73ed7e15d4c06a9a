// Image files to pixels, exactly as stored but upright.
#pragma once

#include <QImage>
#include <opencv2/core.hpp>

#include "core/io/files.h"

namespace tapcut {

#ifdef TAPCUT_FUZZ
inline constexpr double kMostPixels = 1e5;  // Or the fuzzer would spend its time on large blank images.
#else
inline constexpr double kMostPixels = 250e6;
#endif

/// TIFF samples that Qt has no format for arrive in `samples`, as grey or BGR; all else arrives in `image`.
struct Decoded {
    QImage image;
    cv::Mat samples;
    bool shownInverted =
        false;  ///< As labels its values are the opposite of these, like those of ImageJ's masks.

    cv::Size size() const {
        return samples.empty() ? cv::Size(image.width(), image.height()) : samples.size();
    }
};

/// Pages count from 1. With page 0 the path may name a page (see image_names.h); if it does not, a file of
/// several pages is refused, so that none is dropped in silence.
Decoded decode(const Path& path, int page = 0);

/// For a file within a file; `path` is for messages.
Decoded decode(const Path& path, QByteArray bytes);

/// The upright size of a whole JPEG, from its header; empty for any other format. Decoding would find
/// nothing more wrong with it, because the decoder passes over damaged blocks.
cv::Size sizeOfJpeg(const Path& path, QByteArray bytes);

void requireSensibleSize(const Path& path, double width, double height);
[[noreturn]] void throwDamagedImage(const Path& path);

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
