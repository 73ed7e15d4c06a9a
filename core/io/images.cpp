#include "core/io/images.h"

#include <QBuffer>
#include <QImageReader>
#include <opencv2/imgproc.hpp>

namespace tapcut {
namespace {

constexpr const char* kSourceKey = "tapcut-source";

/// A few hot or dead pixels must not set the range.
cv::Mat stretched(const cv::Mat& deep) {
    cv::Mat1f values;
    deep.reshape(1).convertTo(values, CV_32F);
    std::vector<float> samples;
    for (size_t i = 0; i < values.total(); i += values.total() / 1'000'000 * 6 + 1) {
        if (std::isfinite(values[0][i])) samples.push_back(values[0][i]);
    }
    if (samples.empty()) samples.push_back(0);
    const auto ranked = [&](size_t rank) {
        std::ranges::nth_element(samples, samples.begin() + static_cast<ptrdiff_t>(rank));
        return samples[rank];
    };
    size_t outliers = samples.size() / 100'000;
    if (ranked(outliers) == ranked(samples.size() - 1 - outliers)) outliers = 0;
    const double low = ranked(outliers);
    const double high = ranked(samples.size() - 1 - outliers);
    cv::patchNaNs(values, low);
    const double scale = high > low ? 255 / (high - low) : 0;
    cv::Mat result;
    cv::Mat(cv::min(values, high)).convertTo(result, CV_8U, scale, -low * scale);
    return result.reshape(deep.channels());
}

}  // namespace

cv::Mat3b toBgr(Decoded decoded) {
    QImage& image = decoded.image;
    cv::Mat& samples = decoded.samples;
    cv::Mat3b bgr;
    if (image.format() == QImage::Format_Grayscale16) samples = asMat(image, CV_16U);
    if (samples.channels() == 3) return samples.depth() == CV_8U ? samples : stretched(samples);
    if (!samples.empty()) {
        cv::cvtColor(stretched(samples), bgr, cv::COLOR_GRAY2BGR);
    } else if (image.depth() > 32) {
        image.convertTo(QImage::Format_RGBA32FPx4);
        cv::Mat colours;
        cv::cvtColor(asMat(image, CV_32FC4), colours, cv::COLOR_RGBA2BGR);
        bgr = stretched(colours);
    } else {
        if (image.format() != QImage::Format_RGB32) image.convertTo(QImage::Format_ARGB32);
        cv::cvtColor(asMat(image, CV_8UC4), bgr, cv::COLOR_BGRA2BGR);
    }
    return bgr;
}

QImage storedImage(Decoded decoded) {
    if (decoded.samples.empty()) return decoded.image;
    return decoded.samples.type() == CV_16U ? greyImage(decoded.samples) : colourImage(toBgr(decoded));
}

QImage maskImage(const cv::Mat1b& mask) {
    return greyImage(mask != 0);
}

int vocColour(int index) {
    int colour = 0;
    for (int bit = 0; bit < 8; ++bit) colour |= (index >> bit & 1) << (23 - 8 * (bit % 3) - bit / 3);
    return colour;
}

QImage classImage(const cv::Mat1b& classes) {
    QList<QRgb> palette;
    for (int index = 0; index < 256; ++index) palette << (0xff000000U | vocColour(index));
    QImage image = asImage(classes, QImage::Format_Indexed8).copy();
    image.setColorTable(palette);
    return image;
}

QImage probabilityImage(const cv::Mat1f& probability) {
    cv::Mat levels;
    probability.convertTo(levels, CV_16U, 65535);
    return greyImage(levels);
}

QImage greyImage(const cv::Mat& values) {
    return asImage(values, values.depth() == CV_16U ? QImage::Format_Grayscale16 : QImage::Format_Grayscale8)
        .copy();
}

QImage colourImage(const cv::Mat3b& bgr) {
    return asImage(bgr, QImage::Format_BGR888).convertToFormat(QImage::Format_RGB32);
}

QImage transparentImage(const cv::Mat4b& bgra) {
    return asImage(bgra, QImage::Format_ARGB32).copy();
}

void requirePngName(const Path& path) {
    if (lowerExtension(path) != ".png")
        throw UsageError(text(path.string(), ": this is written as a PNG. Give a name that ends in .png."));
}

QByteArray encode(const QImage& image, const char* format, int quality) {
    QByteArray bytes;
    QBuffer buffer(&bytes);
    if (!image.save(&buffer, format, quality)) throw std::bad_alloc();
    return bytes;
}

void writePng(const Path& path, QImage image, const QString& source) {
    if (!source.isEmpty()) image.setText(kSourceKey, source);
    writeFile(path, encode(image, "png"));
}

QString sourceOf(const Path& png) {
    return QImageReader(toQString(png), "png").text(kSourceKey);
}

}  // namespace tapcut
