#include "core/io/images/decode.h"

#include <QBuffer>
#include <QColorSpace>
#include <QImageReader>
#include <QtEndian>
#include <utility>

#include "core/base/problems.h"
#include "core/base/setting_names.h"
#include "core/io/images/tiff_file.h"

namespace tapcut {
namespace {

constexpr const char* kJpegStart = "\xff\xd8";

/// The decoder fills what a truncated JPEG lacks with grey, and calls that a success.
bool isWholeJpeg(const Bytes& bytes) {
    size_t at = 2;
    while (at + 4 <= bytes.size()) {
        const auto byte = [&](size_t offset) { return static_cast<uint8_t>(bytes[at + offset]); };
        if (byte(0) != 0xff || byte(1) == 0xff) {
            ++at;
        } else if (byte(1) == 0xda) {
            return bytes.find("\xff\xd9", at) !=
                   Bytes::npos;  // Past any thumbnail, which has an end of its own.
        } else {
            at += 2 + (byte(2) << 8 | byte(3));
        }
    }
    return false;
}

/// For these formats the decoder either succeeds on a part, or prints a complaint of its own.
bool isCutShort(const Bytes& bytes) {
    if (bytes.starts_with(kJpegStart)) return !isWholeJpeg(bytes);
    if (bytes.starts_with("GIF8"))
        return bytes.find(';', std::max<size_t>(bytes.size(), 16) - 16) == Bytes::npos;
    if (bytes.starts_with("BM") && bytes.size() > 6)
        return qFromLittleEndian<quint32>(bytes.data() + 2) > bytes.size() + 4;
    return bytes.starts_with("\x89PNG") && bytes.rfind("IEND") == Bytes::npos;
}

class BytesDevice : public QBuffer {
public:
    explicit BytesDevice(const Bytes& bytes)
        : view_(QByteArray::fromRawData(bytes.data(), std::ssize(bytes))) {
        setBuffer(&view_);
    }

private:
    QByteArray view_;
};

class PageDevice : public QIODevice {
public:
    PageDevice(const Path& path, uint64_t offset) : stream_(path, offset) {
        QIODevice::open(ReadOnly | Unbuffered);
    }

    qint64 size() const override { return stream_.size(); }

protected:
    qint64 readData(char* data, qint64 length) override {
        stream_.seek(pos());
        return stream_.read(data, length);
    }

    qint64 writeData(const char* /*data*/, qint64 /*length*/) override { return -1; }

private:
    TiffStream stream_;
};

Raster rasterOf(QImage image) {
    int type = CV_8UC4;
    if (image.format() == QImage::Format_Grayscale8 || image.format() == QImage::Format_Grayscale16) {
        type = image.depth() == 8 ? CV_8U : CV_16U;
    } else if (image.colorCount() > 0) {
        type = CV_8U;
        image.convertTo(QImage::Format_Indexed8);
    } else if (image.depth() > 32) {
        type = CV_16UC4;
        image.convertTo(image.hasAlphaChannel() ? QImage::Format_RGBA64 : QImage::Format_RGBX64);
        image.rgbSwap();
    } else if (image.format() != QImage::Format_RGB32) {
        image.convertTo(image.hasAlphaChannel() ? QImage::Format_ARGB32 : QImage::Format_RGB32);
    }
    if (image.isNull()) throw std::bad_alloc();
    const QList<QRgb> palette = image.colorTable();
    return {.samples = cv::Mat(image.height(), image.width(), type, const_cast<uchar*>(image.constBits()),
                               image.bytesPerLine()),
            .palette = {palette.begin(), palette.end()},
            .hasAlpha = image.hasAlphaChannel(),
            .profile = image.colorSpace().iccProfile().toStdString(),
            .owner = std::make_shared<QImage>(image)};
}

Raster decodeWithQt(const Path& path, QIODevice&& device) {
    [[maybe_unused]] static const bool unlimited = (QImageReader::setAllocationLimit(0), true);
    QImageReader reader(&device);
    reader.setAutoTransform(true);
    errno = 0;
    QImage image = reader.read();
    if (image.isNull() && errno == ENOMEM) throw std::bad_alloc();
    if (image.isNull()) throwDamagedImage(path);
    return rasterOf(std::move(image));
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

ImageFile::ImageFile(const Path& path, int page) {
    const StoredImage stored = page > 0 ? StoredImage{path, page} : whereStored(path);
    requireFile(path_ = stored.file);
    const auto offsets = tiffPages(path_);
    const size_t pages = std::max<size_t>(offsets->size(), 1);
    if (stored.page == 0 ? pages > 1 : std::cmp_greater(stored.page, pages)) {
        throw FileError(path_, "has ", counted(static_cast<int>(pages), "page"), ". Choose one with ",
                        nameOf(Setting::Page), ", or name its folder to take them all.");
    }
    if (!offsets->empty()) tiffPage_ = (*offsets)[std::max(stored.page - 1, 0)];
    if (pages == 1) bytes_ = readFile(path_);
}

bool ImageFile::isJpeg() const {
    return bytes_.starts_with(kJpegStart);
}

cv::Size ImageFile::size() const {
    if (tiffPage_) return TiffPage(path_, *tiffPage_).size();
    if (isCutShort(bytes_)) throwDamagedImage(path_);
    BytesDevice device(bytes_);
    const QImageReader reader(&device);
    QSize size = reader.size();
    if (size.isEmpty()) throwDamagedImage(path_);
    requireSensibleSize(path_, size.width(), size.height());
    if (reader.transformation().testFlag(QImageIOHandler::TransformationRotate90)) size.transpose();
    return {size.width(), size.height()};
}

std::string ImageFile::plainFormat() const {
    BytesDevice device(bytes_);
    const QImageReader reader(&device);
    return bytes_.empty() || reader.transformation() != QImageIOHandler::TransformationNone
               ? ""
               : reader.format().toStdString();
}

Raster ImageFile::decode() const {
    constexpr double kBytesToDecode = 8;  // The decoder's pixels, their BGR copy and its halvings.
    return naming(path_, [&] {
        requireMemory(kBytesToDecode * size().area(), "Reading it",
                      "Use a smaller image, or allow more memory.");
        if (!tiffPage_) return decodeWithQt(path_, BytesDevice(bytes_));
        const TiffPage page(path_, *tiffPage_);
        Raster raster{page.readSamples()};
        if (raster.samples.empty()) raster = decodeWithQt(path_, PageDevice(path_, *tiffPage_));
        raster.shownInverted = page.isShownInverted();
        return raster;
    });
}

MemoryShare shareMemoryFor(const Path& image, double bytesPerPixel) {
    double pixels = 0;
    if (const StoredImage stored = whereStored(image); lowerExtension(image).starts_with(".tif")) {
        Problems ignored;
        const auto pages = tiffPages(stored.file);
        if (const size_t index = std::max(stored.page - 1, 0); index < pages->size())
            collect(ignored, [&] { pixels = TiffPage(stored.file, (*pages)[index]).size().area(); });
    } else {
        const QSize size = QImageReader(QString::fromStdString(image)).size();
        pixels = 1.0 * size.width() * size.height();
    }
    constexpr double kBytesAtAnySize = 50e6;
    return MemoryShare(kBytesAtAnySize + bytesPerPixel * pixels);
}

}  // namespace tapcut
