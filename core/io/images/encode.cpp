#include "core/io/images/encode.h"

#include <QBuffer>
#include <QColorSpace>
#include <QImageReader>
#include <map>

#include "core/base/digest.h"
#include "core/base/problems.h"
#include "core/io/images/decode.h"

namespace tapcut {
namespace {

constexpr const char* kSourceKey = "tapcut-source";
constexpr const char* kPixelsKey = "tapcut-pixels";

/// It may share the raster's memory.
QImage imageOf(const Raster& raster) {
    const cv::Mat& samples = raster.samples;
    const std::map<int, QImage::Format> formats = {
        {CV_8U, raster.palette.empty() ? QImage::Format_Grayscale8 : QImage::Format_Indexed8},
        {CV_16U, QImage::Format_Grayscale16},
        {CV_8UC3, QImage::Format_BGR888},
        {CV_8UC4, raster.hasAlpha ? QImage::Format_ARGB32 : QImage::Format_RGB32},
        {CV_16UC4, raster.hasAlpha ? QImage::Format_RGBA64 : QImage::Format_RGBX64}};
    QImage image(samples.data, samples.cols, samples.rows, static_cast<qsizetype>(samples.step),
                 formats.at(samples.type()));
    if (samples.type() == CV_8UC3) image = image.convertToFormat(QImage::Format_RGB32);
    if (samples.type() == CV_16UC4) image = image.rgbSwapped();
    if (!raster.palette.empty()) image.setColorTable({raster.palette.begin(), raster.palette.end()});
    if (!raster.profile.empty())
        image.setColorSpace(QColorSpace::fromIccProfile(QByteArray::fromStdString(raster.profile)));
    return image;
}

Bytes bytesOf(const QImage& image, const char* format, int quality) {
    QBuffer buffer;
    if (!image.save(&buffer, format, quality)) throw std::bad_alloc();
    return buffer.data().toStdString();
}

}  // namespace

void requirePngName(const Path& path) {
    if (lowerExtension(path) != ".png")
        throw UsageError(text(path.string(), ": this is written as a PNG. Give a name that ends in .png."));
}

Bytes encode(const Raster& raster, const char* format, int quality) {
    return bytesOf(imageOf(raster), format, quality);
}

void writePng(const Path& path, const Raster& raster, const std::string& source) {
    QImage image = imageOf(raster);
    if (!source.empty()) {
        image.setText(kSourceKey, source.c_str());
        // Image editors keep a file's texts, so the source alone would not show that it was corrected by
        // hand.
        image.setText(kPixelsKey, digestOf(raster.samples).c_str());
    }
    writeFile(path, bytesOf(image, "png", kQuickPng));
}

Standing standingOf(const Path& png, const std::string& source) {
    if (!std::filesystem::is_regular_file(png)) return Standing::Absent;
    Standing standing = Standing::Foreign;
    Problems ignored;
    collect(ignored, [&] {
        const ImageFile file(png);
        file.size();  // It throws for a file that is cut short, of which libpng would complain aloud.
        const QImageReader reader(QString::fromStdString(png), "png");
        const std::string written = reader.text(kPixelsKey).toStdString();
        if (written.empty() || written != digestOf(file.decode().samples)) return;
        standing = reader.text(kSourceKey).toStdString() == source ? Standing::Current : Standing::Outdated;
    });
    return standing;
}

}  // namespace tapcut
