#include "core/io/decode.h"

#include <tiffio.h>

#include <QBuffer>
#include <QImageReader>
#include <cstring>
#include <memory>

#include "core/base/mat_view.h"

namespace tapcut {
namespace {

using Tiff = std::unique_ptr<TIFF, decltype(&TIFFClose)>;

[[noreturn]] void throwDamaged(const Path& path) {
    throw FileError(path,
                    "is damaged, cut short or not an image. Copy it again, or save it as PNG, JPEG or TIFF.");
}

void requireSensibleSize(const Path& path, double width, double height) {
    if (width * height <= kMostPixels) return;
    throw FileError(path, "has ", static_cast<int64_t>(width), "x", static_cast<int64_t>(height),
                    " pixels, and the limit is ", kMostPixels / 1e6, " million. Crop it or scale it down.");
}

/// The decoder fills what a truncated JPEG lacks with grey, and calls that a success.
bool isWholeJpeg(const QByteArray& bytes) {
    qsizetype at = 2;
    while (at + 4 <= bytes.size()) {
        const auto byte = [&](qsizetype offset) { return static_cast<uint8_t>(bytes[at + offset]); };
        if (byte(0) != 0xff || byte(1) == 0xff) {
            ++at;
        } else if (byte(1) == 0xda) {
            return bytes.indexOf("\xff\xd9", at) >= 0;  // Past any thumbnail, which has an end of its own.
        } else {
            at += 2 + (byte(2) << 8 | byte(3));
        }
    }
    return false;
}

/// Null if the file is no TIFF.
Tiff openTiff(const Path& path) {
    [[maybe_unused]] static const bool silenced =
        (TIFFSetErrorHandler(nullptr), TIFFSetWarningHandler(nullptr), true);
    return {TIFFOpen(path.c_str(), "rm"), TIFFClose};
}

template <class T>
T field(TIFF* tiff, uint32_t tag, T fallback) {
    T value = fallback;
    TIFFGetField(tiff, tag, &value);
    return value;
}

/// The directories that are pages, and not thumbnails.
std::vector<int> pagesOf(TIFF* tiff) {
    std::vector<int> pages;
    int directory = 0;
    do {
        if (directory == 0 || (field<uint32_t>(tiff, TIFFTAG_SUBFILETYPE, 0) & FILETYPE_REDUCEDIMAGE) == 0)
            pages.push_back(directory);
        ++directory;
    } while (TIFFReadDirectory(tiff) != 0);
    return pages;
}

/// OpenCV's depth for a grey page of more than 8 bits; -1 for any other page, which Qt reads rightly.
int deepGreyDepth(TIFF* tiff) {
    if (field<uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL, 1) != 1 ||
        field<uint16_t>(tiff, TIFFTAG_PHOTOMETRIC, 1) > PHOTOMETRIC_MINISBLACK)
        return -1;
    const auto bits = field<uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE, 1);
    const auto format = field<uint16_t>(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    const bool floating = format == SAMPLEFORMAT_IEEEFP;
    if (bits == 16 && !floating) return format == SAMPLEFORMAT_INT ? CV_16S : CV_16U;
    if (bits == 32) return floating ? CV_32F : CV_32S;
    return bits == 64 && floating ? CV_64F : -1;
}

cv::Mat readDeepGrey(TIFF* tiff, int depth, const Path& path) {
    const auto width = field<uint32_t>(tiff, TIFFTAG_IMAGEWIDTH, 0);
    const auto height = field<uint32_t>(tiff, TIFFTAG_IMAGELENGTH, 0);
    const auto tileWidth = field<uint32_t>(tiff, TIFFTAG_TILEWIDTH, width);
    const auto tileHeight = field<uint32_t>(tiff, TIFFTAG_TILELENGTH, 1);
    requireSensibleSize(path, width, height);
    requireSensibleSize(path, tileWidth, tileHeight);
    cv::Mat grey(static_cast<int>(height), static_cast<int>(width), depth);
    cv::Mat tile(static_cast<int>(tileHeight), static_cast<int>(tileWidth), depth);
    if (grey.empty() || tile.empty()) throwDamaged(path);
    for (int y = 0; y < grey.rows; y += tile.rows) {
        for (int x = 0; x < grey.cols; x += tile.cols) {
            if ((TIFFIsTiled(tiff) != 0 ? TIFFReadTile(tiff, tile.data, x, y, 0, 0)
                                        : TIFFReadScanline(tiff, tile.data, y)) < 0)
                throwDamaged(path);
            const cv::Rect part = cv::Rect({x, y}, tile.size()) & bounds(grey);
            tile(cv::Rect({}, part.size())).copyTo(grey(part));
        }
    }
    if (depth == CV_16U && field<uint16_t>(tiff, TIFFTAG_PHOTOMETRIC, 1) == PHOTOMETRIC_MINISWHITE)
        grey = ~grey;
    const int orientation = field<uint16_t>(tiff, TIFFTAG_ORIENTATION, 1) - 1;
    if (orientation >= 4) grey = grey.t();
    if (orientation % 4 == 1 || orientation % 4 == 2) cv::flip(grey, grey, 1);
    if (orientation % 4 >= 2) cv::flip(grey, grey, 0);
    return grey;
}

}  // namespace

Decoded decode(const Path& path, int page) {
    requireFile(path);
    const Tiff tiff = openTiff(path);
    const std::vector<int> pages = tiff ? pagesOf(tiff.get()) : std::vector{0};
    if (page == 0 ? pages.size() > 1 : page > std::ssize(pages)) {
        throw FileError(path, "has ", pages.size(), pages.size() == 1 ? " page" : " pages",
                        ". Choose one with --page, or save it as a file of its own.");
    }
    const int directory = pages[std::max(page - 1, 0)];
    if (tiff) {
        if (TIFFSetDirectory(tiff.get(), directory) == 0) throwDamaged(path);
        if (const int depth = deepGreyDepth(tiff.get()); depth >= 0)
            return {{}, readDeepGrey(tiff.get(), depth, path)};
    }
    return decode(path, readFile(path), directory);
}

Decoded decode(const Path& path, QByteArray bytes, int directory) {
    if (bytes.startsWith("\xff\xd8") && !isWholeJpeg(bytes)) throwDamaged(path);
    [[maybe_unused]] static const bool unlimited = (QImageReader::setAllocationLimit(0), true);
    QBuffer buffer(&bytes);
    QImageReader reader(&buffer);
    reader.setAutoTransform(true);
    if (directory > 0 && !reader.jumpToImage(directory)) throwDamaged(path);
    requireSensibleSize(path, reader.size().width(), reader.size().height());
    Decoded decoded{reader.read(), {}};
    if (decoded.image.isNull()) throwDamaged(path);
    return decoded;
}

}  // namespace tapcut
