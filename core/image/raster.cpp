#include "core/image/raster.h"

#include <opencv2/imgproc.hpp>

namespace tapcut {
namespace {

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

cv::Mat3b toBgr(const Raster& raster) {
    cv::Mat samples = raster.samples;
    if (samples.channels() == 4) cv::cvtColor(raster.samples, samples, cv::COLOR_BGRA2BGR);
    if (samples.depth() != CV_8U) samples = stretched(samples);
    if (samples.channels() == 3)
        return raster.owner && samples.data == raster.samples.data ? samples.clone() : samples;
    cv::Mat3b bgr;
    cv::cvtColor(samples, bgr, cv::COLOR_GRAY2BGR);
    if (raster.palette.empty()) return bgr;
    cv::Mat3b table(1, 256, cv::Vec3b());
    for (int index = 0; const uint32_t colour : raster.palette)
        table(index++) = cv::Vec3b(colour & 255U, colour >> 8U & 255U, colour >> 16U & 255U);
    cv::LUT(bgr, table, bgr);
    return bgr;
}

Raster storedImage(const Raster& raster) {
    const int type = raster.samples.type();
    return raster.samples.depth() == CV_8U || type == CV_16UC1 || type == CV_16UC4 ? raster
                                                                                   : Raster{toBgr(raster)};
}

Raster maskImage(const cv::Mat1b& mask) {
    return {mask != 0};
}

int vocColour(int index) {
    int colour = 0;
    for (int bit = 0; bit < 8; ++bit) colour |= (index >> bit & 1) << (23 - 8 * (bit % 3) - bit / 3);
    return colour;
}

Raster classImage(const cv::Mat1b& classes) {
    Raster raster{classes};
    for (int index = 0; index < 256; ++index) raster.palette.push_back(0xff000000U | vocColour(index));
    return raster;
}

Raster probabilityImage(const cv::Mat1f& probability) {
    Raster raster;
    probability.convertTo(raster.samples, CV_16U, 65535);
    return raster;
}

Raster transparentImage(const cv::Mat4b& bgra) {
    return {.samples = bgra, .hasAlpha = true};
}

}  // namespace tapcut
