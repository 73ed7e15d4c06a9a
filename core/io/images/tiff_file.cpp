#include "core/io/images/tiff_file.h"

#include <tiffio.h>

#include <QCache>
#include <QRegularExpression>
#include <mutex>

#include "core/base/mat_view.h"
#include "core/io/images/decode.h"

namespace tapcut {
namespace {

template <class T>
T field(TIFF* tiff, uint32_t tag, T fallback) {
    T value = fallback;
    TIFFGetField(tiff, tag, &value);
    return value;
}

struct SampleLayout {
    explicit SampleLayout(TIFF* tiff)
        : bits(field<uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE, 1)),
          format(field<uint16_t>(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT)),
          photometric(field<uint16_t>(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK)),
          samples(field<uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL, 1)),
          planar(field<uint16_t>(tiff, TIFFTAG_PLANARCONFIG, 1) == PLANARCONFIG_SEPARATE),
          channels(samples) {
        uint16_t extras = 0;
        uint16_t* kinds = nullptr;
        TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extras, &kinds);
        if (extras > 0 && kinds[extras - 1] != EXTRASAMPLE_UNSPECIFIED) --channels;
        channels = std::clamp(channels, 1, 3);
    }

    bool suitsQt() const {
        if (photometric > PHOTOMETRIC_RGB || bits < 8) return true;
        if (format != SAMPLEFORMAT_UINT) return false;
        if (photometric == PHOTOMETRIC_RGB) return bits == 8 || (bits == 16 && !planar);
        return bits == 8 && channels == 1;
    }

    /// OpenCV's depth of the samples as they lie in the file; -1 if it has none.
    int storedDepth() const {
        const bool isSigned = format == SAMPLEFORMAT_INT;
        if (format == SAMPLEFORMAT_IEEEFP) return bits == 16 ? CV_16F : (bits == 32 ? CV_32F : CV_64F);
        if (bits == 8) return isSigned ? CV_8S : CV_8U;
        if (bits == 16) return isSigned ? CV_16S : CV_16U;
        return bits == 32 && isSigned ? CV_32S : -1;
    }

    bool isKnown() const {
        if (format > SAMPLEFORMAT_IEEEFP || samples > CV_CN_MAX) return false;
        return bits == 16 || bits == 32 || bits == 64 || (bits < 16 && format != SAMPLEFORMAT_IEEEFP);
    }

    int bits;
    int format;
    int photometric;
    int samples;
    bool planar;
    int channels;  ///< Those that are read: up to three, without alpha.
};

template <class T>
cv::Mat widened(const cv::Mat1b& bytes, int count) {
    cv::Mat1d values(bytes.rows, count);
    for (int y = 0; y < bytes.rows; ++y) std::copy_n(bytes.ptr<T>(y), count, values[y]);
    return values;
}

/// Cameras pack 10, 12 or 14 bits to a sample, highest bit first.
cv::Mat unpacked(const cv::Mat1b& bytes, int count, int bits) {
    cv::Mat1w values(bytes.rows, count);
    for (int y = 0; y < bytes.rows; ++y) {
        const uint8_t* next = bytes[y];
        uint32_t waiting = 0;
        for (int x = 0, held = 0; x < count; ++x) {
            for (; held < bits; held += 8) waiting = waiting << 8U | *next++;
            held -= bits;
            values(y, x) = waiting >> held & ((1U << bits) - 1);
        }
    }
    return values;
}

/// The `count` numbers in each row of bytes.
cv::Mat numbersIn(const cv::Mat1b& bytes, int count, const SampleLayout& layout) {
    if (const int depth = layout.storedDepth(); depth >= 0) {
        cv::Mat numbers(bytes.rows, count, depth, bytes.data);
        if (depth == CV_16F) numbers.convertTo(numbers, CV_32F);
        return numbers;
    }
    if (layout.bits < 16) return unpacked(bytes, count, layout.bits);
    return layout.bits == 32 ? widened<uint32_t>(bytes, count) : widened<int64_t>(bytes, count);
}

QString descriptionOf(TIFF* tiff) {
    return QString::fromUtf8(field<const char*>(tiff, TIFFTAG_IMAGEDESCRIPTION, ""));
}

void turnUpright(cv::Mat& image, int orientation) {
    const int turn = orientation - 1;
    if (turn >= 4) image = image.t();
    if (turn % 4 == 1 || turn % 4 == 2) cv::flip(image, image, 1);
    if (turn % 4 >= 2) cv::flip(image, image, 0);
}

void silenceLibtiff() {
    [[maybe_unused]] static const bool silenced =
        (TIFFSetErrorHandler(nullptr), TIFFSetWarningHandler(nullptr), true);
}

std::shared_ptr<TIFF> owned(TIFF* opened) {
    return opened == nullptr ? nullptr : std::shared_ptr<TIFF>(opened, TIFFClose);
}

TIFF* openStream(TiffStream& stream) {
    static const auto of = [](thandle_t handle) { return static_cast<TiffStream*>(handle); };
    const auto read = [](thandle_t handle, void* data, tmsize_t length) -> tmsize_t {
        return of(handle)->read(static_cast<char*>(data), length);
    };
    const auto seek = [](thandle_t handle, toff_t offset, int whence) -> toff_t {
        const int64_t from = whence == SEEK_CUR ? of(handle)->position() : 0;
        of(handle)->seek(static_cast<int64_t>(offset + (whence == SEEK_END ? of(handle)->size() : from)));
        return of(handle)->position();
    };
    return TIFFClientOpen(
        "", "rm", &stream, read, [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; }, seek,
        [](thandle_t) { return 0; }, [](thandle_t handle) -> toff_t { return of(handle)->size(); }, nullptr,
        nullptr);
}

constexpr uint64_t kUnreadablePage = 0;

std::vector<uint64_t> walkPages(const Path& path) {
    silenceLibtiff();
    const std::shared_ptr<TIFF> tiff = owned(TIFFOpen(path.c_str(), "rm"));
    if (!tiff) return {};
    std::vector<uint64_t> pages{TIFFCurrentDirOffset(tiff.get())};
    while (TIFFLastDirectory(tiff.get()) == 0) {
        if (TIFFReadDirectory(tiff.get()) == 0) {
            pages.push_back(kUnreadablePage);  // It still counts, so that a stack that was cut short says so.
            break;
        }
        if ((field<uint32_t>(tiff.get(), TIFFTAG_SUBFILETYPE, 0) & FILETYPE_REDUCEDIMAGE) == 0)
            pages.push_back(TIFFCurrentDirOffset(tiff.get()));
    }
    return pages;
}

}  // namespace

std::shared_ptr<const std::vector<uint64_t>> tiffPages(const Path& path) {
    using Pages = std::shared_ptr<const std::vector<uint64_t>>;
    static std::mutex mutex;
    static QCache<QByteArray, Pages> stacks(1024);
    const QByteArray stamp = QByteArray::fromStdString(stampOf(path));
    if (const std::lock_guard lock(mutex); const Pages* known = stacks.object(stamp)) return *known;
    Pages pages = std::make_shared<const std::vector<uint64_t>>(walkPages(path));
    if (const std::lock_guard lock(mutex); pages->size() > 1) stacks.insert(stamp, new Pages(pages));
    return pages;
}

TiffPage::TiffPage(const Path& path, uint64_t offset)
    : path_(path), stream_(std::make_unique<TiffStream>(path, offset)) {
    if (offset == kUnreadablePage || !(tiff_ = owned(openStream(*stream_)))) throwDamagedImage(path);
}

cv::Size TiffPage::size() const {
    const auto width = field<uint32_t>(tiff_.get(), TIFFTAG_IMAGEWIDTH, 0);
    const auto height = field<uint32_t>(tiff_.get(), TIFFTAG_IMAGELENGTH, 0);
    requireSensibleSize(path_, width, height);
    const bool turned = field<uint16_t>(tiff_.get(), TIFFTAG_ORIENTATION, 1) >= ORIENTATION_LEFTTOP;
    return {static_cast<int>(turned ? height : width), static_cast<int>(turned ? width : height)};
}

bool TiffPage::isShownInverted() const {
    const SampleLayout layout(tiff_.get());
    // A one-bit picture means what it shows, unless tifffile made it from an array of booleans.
    return layout.photometric == PHOTOMETRIC_MINISWHITE &&
           (layout.bits >= 8 || descriptionOf(tiff_.get()).startsWith("{\"shape\""));
}

cv::Mat TiffPage::readSamples() const {
    TIFF* tiff = tiff_.get();

    static const QRegularExpression imageJStack("^ImageJ=.*\nimages=(?!1\\b)");
    if (imageJStack.match(descriptionOf(tiff)).hasMatch() && tiffPages(path_)->size() == 1)
        throw FileError(path_,
                        "is an ImageJ stack that lists only its first page. Save it as an image sequence or "
                        "as OME-TIFF.");
    const SampleLayout layout(tiff);
    if (layout.suitsQt()) return {};
    if (!layout.isKnown())
        throw FileError(path_, "holds a kind of ", layout.bits,
                        "-bit sample that tapcut cannot read. Save it with 16 bits, or as floats.");
    const auto width = field<uint32_t>(tiff, TIFFTAG_IMAGEWIDTH, 0);
    const auto height = field<uint32_t>(tiff, TIFFTAG_IMAGELENGTH, 0);
    const bool tiled = TIFFIsTiled(tiff) != 0;
    const auto tileWidth = tiled ? field<uint32_t>(tiff, TIFFTAG_TILEWIDTH, 0) : width;
    const auto tileHeight = tiled ? field<uint32_t>(tiff, TIFFTAG_TILELENGTH, 0) : 1;
    const int together = layout.planar ? 1 : layout.samples;
    requireSensibleSize(path_, width, height);
    requireSensibleSize(path_, 1.0 * tileWidth * together, tileHeight);
    const cv::Size size(static_cast<int>(width), static_cast<int>(height));
    const cv::Size tile(static_cast<int>(tileWidth), static_cast<int>(tileHeight));
    if (size.empty() || tile.empty()) throwDamagedImage(path_);
    cv::Mat1b bytes(tile.height, static_cast<int>(tiled ? TIFFTileRowSize(tiff) : TIFFScanlineSize(tiff)));

    cv::Mat image;
    for (int first = 0; first < layout.channels; first += together) {
        std::vector<int> fromTo;
        for (int sample = first; sample < std::min(first + together, layout.channels); ++sample) {
            fromTo.push_back(sample - first);
            fromTo.push_back(layout.channels == 1 ? 0 : 2 - sample);
        }
        for (int y = 0; y < size.height; y += tile.height) {
            for (int x = 0; x < size.width; x += tile.width) {
                if ((tiled ? TIFFReadTile(tiff, bytes.data, x, y, 0, first)
                           : TIFFReadScanline(tiff, bytes.data, y, first)) < 0)
                    throwDamagedImage(path_);
                const cv::Mat numbers = numbersIn(bytes, tile.width * together, layout).reshape(together);
                if (image.empty())
                    image = cv::Mat::zeros(size, CV_MAKETYPE(numbers.depth(), layout.channels == 1 ? 1 : 3));
                const cv::Rect part = cv::Rect({x, y}, tile) & bounds(image);
                cv::mixChannels(numbers(cv::Rect({}, part.size())), image(part), fromTo);
            }
        }
    }
    if (image.depth() == CV_16U && layout.photometric == PHOTOMETRIC_MINISWHITE) image = ~image;
    turnUpright(image, field<uint16_t>(tiff, TIFFTAG_ORIENTATION, 1));
    return image;
}

}  // namespace tapcut
