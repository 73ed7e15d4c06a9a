#include "core/io/decode.h"

#include <QBuffer>
#include <QFile>
#include <QImageReader>
#include <QtEndian>

#include "core/io/image_names.h"
#include "core/io/tiff_file.h"

namespace tapcut {
namespace {

constexpr const char* kJpegStart = "\xff\xd8";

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

/// For these formats the decoder either succeeds on a part, or prints a complaint of its own.
bool isCutShort(const QByteArray& bytes) {
    if (bytes.startsWith(kJpegStart)) return !isWholeJpeg(bytes);
    if (bytes.startsWith("GIF8")) return !bytes.right(16).contains(';');
    if (bytes.startsWith("BM") && bytes.size() > 6)
        return qFromLittleEndian<quint32>(bytes.constData() + 2) > bytes.size() + 4;
    return bytes.startsWith("\x89PNG") && bytes.lastIndexOf("IEND") < 0;
}

Decoded decodeWithQt(const Path& path, QIODevice&& device, int directory) {
    [[maybe_unused]] static const bool unlimited = (QImageReader::setAllocationLimit(0), true);
    QImageReader reader(&device);
    reader.setAutoTransform(true);
    if (directory > 0 && !reader.jumpToImage(directory)) throwDamagedImage(path);
    requireSensibleSize(path, reader.size().width(), reader.size().height());
    Decoded decoded{reader.read(), {}};
    if (decoded.image.isNull()) throwDamagedImage(path);
    return decoded;
}

}  // namespace

void throwDamagedImage(const Path& path) {
    throw FileError(path,
                    "is damaged, cut short or not an image. Copy it again, or save it as PNG, JPEG or TIFF.");
}

void requireSensibleSize(const Path& path, double width, double height) {
    if (width * height <= kMostPixels) return;
    throw FileError(path, "has ", static_cast<int64_t>(width), "x", static_cast<int64_t>(height),
                    " pixels, and the limit is ", kMostPixels / 1e6, " million. Crop it or scale it down.");
}

Decoded decode(const Path& path, int page) {
    const StoredImage stored = page > 0 ? StoredImage{path, page} : whereStored(path);
    requireFile(stored.file);
    const TiffFile tiff(stored.file);
    const size_t pages = std::max<size_t>(tiff.pages().size(), 1);
    if (stored.page == 0 ? pages > 1 : std::cmp_greater(stored.page, pages)) {
        throw FileError(stored.file, "has ", counted(static_cast<int>(pages), "page"),
                        ". Choose one with --page, or name its folder to take them all.");
    }
    if (tiff.pages().empty()) return decode(path, readFile(stored.file));
    const int directory = tiff.pages()[std::max(stored.page - 1, 0)];
    Decoded decoded{{}, tiff.readSamples(directory)};
    if (decoded.samples.empty()) decoded = decodeWithQt(path, QFile(stored.file), directory);
    decoded.shownInverted = tiff.isShownInverted();
    return decoded;
}

Decoded decode(const Path& path, QByteArray bytes) {
    if (isCutShort(bytes)) throwDamagedImage(path);
    return decodeWithQt(path, QBuffer(&bytes), 0);
}

cv::Size sizeOfJpeg(const Path& path, QByteArray bytes) {
    if (!bytes.startsWith(kJpegStart)) return {};
    QBuffer buffer(&bytes);
    const QImageReader reader(&buffer, "jpeg");
    QSize size = reader.size();
    if (size.isEmpty() || isCutShort(bytes)) throwDamagedImage(path);
    requireSensibleSize(path, size.width(), size.height());
    if (reader.transformation().testFlag(QImageIOHandler::TransformationRotate90)) size.transpose();
    return {size.width(), size.height()};
}

}  // namespace tapcut
