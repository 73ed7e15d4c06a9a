#include "core/io/images/masks.h"

#include <QRgb>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "core/annotate/labels.h"
#include "core/base/setting_names.h"
#include "core/io/images/decode.h"

namespace tapcut {
namespace {

using Kind = RawLabels::Kind;

constexpr size_t kMostDistinct = 300;
constexpr int kWhiteColour = 0xffffff;

void readPalette(const Raster& raster, RawLabels& raw) {
    raw.kind = Kind::Palette;
    raster.samples.convertTo(raw.values, CV_32S);
    cv::Mat1b hidden(1, 256, uint8_t{0});
    raw.palette.resize(256);
    for (int index = 0; const QRgb colour : raster.palette) {
        raw.palette[index] = static_cast<int>(colour & kWhiteColour);
        hidden(index++) = qAlpha(colour) < 128 ? 255 : 0;
    }
    if (raster.hasAlpha) cv::LUT(raster.samples, hidden, raw.transparent);
}

/// Eight bits a channel. It may share the raster's memory.
cv::Mat4b bgraOf(const Raster& raster) {
    cv::Mat bgra = raster.samples;
    if (bgra.type() == CV_16UC4) raster.samples.convertTo(bgra, CV_8U, 1 / 257.0);
    if (bgra.type() != CV_8UC4) cv::cvtColor(toBgr(raster), bgra, cv::COLOR_BGR2BGRA);
    return bgra;
}

/// Each pixel as 0xRRGGBB.
cv::Mat1i packedColours(const cv::Mat4b& bgra) {
    return cv::Mat(bgra.size(), CV_32S, bgra.data, bgra.step) & kWhiteColour;
}

void readColours(const Raster& raster, RawLabels& raw) {
    const bool hasAlpha = raster.hasAlpha;
    const cv::Mat4b colours = bgraOf(raster);
    std::vector<cv::Mat1b> bgra;
    cv::split(colours, bgra);
    if (hasAlpha) raw.transparent = bgra[3] < 128;
    // JPEG tints the edges of a black and white mask a little.
    cv::Mat1b tinted =
        (cv::max(cv::max(bgra[0], bgra[1]), bgra[2]) - cv::min(cv::min(bgra[0], bgra[1]), bgra[2])) > 12;
    if (hasAlpha) tinted &= ~raw.transparent;
    if (cv::countNonZero(tinted) == 0) return bgra[1].convertTo(raw.values, CV_32S);
    raw.kind = Kind::Colour;
    raw.values = packedColours(colours);
}

int brightnessOf(int colour) {
    return qGray(static_cast<QRgb>(colour));
}

/// Classes have flat insides, which a ramp lacks.
bool isSmoothed(const RawLabels& raw) {
    if (raw.kind != Kind::Grey || raw.white != 255 || raw.distinct.size() < 4 ||
        *raw.distinct.rbegin() < 200 || raw.distinct.lower_bound(32) == raw.distinct.lower_bound(255))
        return false;
    cv::Mat1b levels;
    raw.values.convertTo(levels, CV_8U);
    if (cv::countNonZero((levels > 40) & (levels < 215)) > 0.35 * static_cast<double>(levels.total()))
        return false;
    // JPEG leaves even flat black and white a little off.
    const bool lossy = lowerExtension(raw.path).starts_with(".jp") ||
                       std::distance(raw.distinct.lower_bound(247), raw.distinct.lower_bound(255)) >= 2;
    const int noise = lossy ? 8 : 0;
    const cv::Mat1b between = (levels > noise) & (levels < std::min(*raw.distinct.rbegin(), 255 - noise));
    cv::Mat1b spread;
    cv::morphologyEx(levels, spread, cv::MORPH_GRADIENT, cv::Mat1b(3, 3, 1));
    return 10 * cv::countNonZero(between & (spread == 0)) <= cv::countNonZero(between);
}

/// Floats that are all 0 or 1 are class indices, as they would be beside a 2.
bool holdsFractions(const cv::Mat& samples) {
    return samples.depth() >= CV_32F && cv::checkRange(samples, true, nullptr, 0, 1.0001) &&
           cv::countNonZero((samples > 0) & (samples < 1)) > 0;
}

}  // namespace

bool RawLabels::isBlackAndWhitePalette() const {
    if (kind != Kind::Palette || (distinct.contains(kUnmarked) && distinct.contains(kObject))) return false;
    std::set<int> colours;
    for (const int index : distinct) colours.insert(palette[index]);
    return colours.size() == distinct.size() &&
           std::ranges::all_of(colours, [](int colour) { return colour == 0 || colour == kWhiteColour; });
}

cv::Mat1b RawLabels::converted(const std::function<uint8_t(int)>& convert, uint8_t whereTransparent) const {
    cv::Mat1b result(values.size());
    const int* in = values[0];
    const uint8_t* hidden = transparent.data;
    uint8_t* out = result[0];
    int64_t last = INT64_MIN;
    uint8_t label = 0;
    for (size_t i = 0, count = result.total(); i < count; ++i) {
        if (hidden != nullptr && hidden[i] != 0) {
            out[i] = whereTransparent;
            continue;
        }
        if (in[i] != std::exchange(last, in[i])) label = convert(in[i]);
        out[i] = label;
    }
    return result;
}

RawLabels readRawLabels(const Path& path) {
    Raster raster = decode(path);
    cv::Mat& samples = raster.samples;
    if (raster.shownInverted && samples.depth() == CV_8U && samples.channels() != 3) {
        cv::Mat grey;
        cv::extractChannel(toBgr(raster), grey, 0);
        raster = {~grey};
    } else if (raster.shownInverted && samples.depth() == CV_16U) {
        samples = ~samples;
    }
    RawLabels raw{.path = path};
    if (samples.channels() == 1 && raster.palette.empty()) {
        const bool fractions = holdsFractions(samples);
        samples.convertTo(raw.values, CV_32S, fractions ? 255 : 1);
        raw.white = samples.depth() == CV_8U || fractions ? 255 : 65535;
    } else if (!raster.palette.empty()) {
        readPalette(raster, raw);
    } else {
        readColours(raster, raw);
    }
    if (!raw.transparent.empty() && cv::countNonZero(raw.transparent) == 0) raw.transparent.release();
    const auto note = [&](int value) -> uint8_t {
        if (raw.distinct.size() < kMostDistinct) raw.distinct.insert(value);
        return 0;
    };
    raw.converted(note, 0);
    raw.smoothed = isSmoothed(raw);
    return raw;
}

cv::Mat1i readColourCodes(const Path& path) {
    cv::Mat4b rgba;
    cv::cvtColor(bgraOf(decode(path)), rgba, cv::COLOR_BGRA2RGBA);
    return packedColours(rgba);
}

cv::Mat1b readScribbles(const Path& path) {
    const RawLabels raw = readRawLabels(path);
    const bool hasAlpha = !raw.transparent.empty();
    const bool byColour = hasAlpha && raw.isBlackAndWhitePalette();
    // Beside a 1, which is the object, grey 255 can only mean unmarked.
    const bool byIndex = (raw.kind == Kind::Palette && !byColour) ||
                         (raw.kind == Kind::Grey && raw.distinct.contains(1) &&
                          (!hasAlpha || !raw.distinct.contains(raw.white)) && !raw.smoothed);
    const auto markOf = [&](int value) -> uint8_t {
        if (byIndex) return std::min<int>(value, kUnmarked);
        if (byColour) return raw.palette[value] == 0 ? kBackground : kObject;
        if (raw.kind == Kind::Colour) {
            throw FileError(path,
                            "has coloured strokes. Paint the object white and the background black on a "
                            "transparent layer, or save class indices as a palette PNG.");
        }
        if (value > 1 && value < 32 && !raw.smoothed) return value;
        return 2 * value > raw.white ? kObject : kBackground;
    };
    const cv::Mat1b marks = raw.converted(markOf, kUnmarked);
    if (boundsOf(marks, kUnmarked).empty()) {
        throw FileError(path,
                        "has no unmarked pixel. Save strokes on a transparent layer, or as a palette PNG "
                        "with index 255 for unmarked pixels. For a rough mask, use ",
                        nameOf(Setting::RoughMask), ".");
    }
    return marks;
}

cv::Mat1b readRoughMask(const Path& path) {
    const RawLabels raw = readRawLabels(path);
    const bool hasAlpha = !raw.transparent.empty();
    if (hasAlpha && (raw.kind == Kind::Colour || raw.distinct.size() == 1))
        return ~raw.transparent;  // A cut-out.
    const bool blackAndWhite = raw.isBlackAndWhitePalette();
    const bool indices = raw.kind != Kind::Grey ||
                         (raw.distinct.size() < 32 && raw.distinct.lower_bound(32) == raw.distinct.end());
    const int white = raw.distinct.empty() || *raw.distinct.rbegin() <= 255 ? 255 : raw.white;
    const bool voidBorder = raw.kind == Kind::Palette && raw.distinct.size() > 2;
    const auto levelOf = [&](int value) -> uint8_t {
        if (blackAndWhite) return brightnessOf(raw.palette[value]);
        if (raw.kind == Kind::Palette && raw.distinct.size() > 32) return brightnessOf(raw.palette[value]);
        if (indices) return value == 0 || (voidBorder && value == kUnmarked) ? 0 : 255;
        return cv::saturate_cast<uint8_t>(255.0 * value / white);
    };
    return raw.converted(levelOf, 0);
}

}  // namespace tapcut
