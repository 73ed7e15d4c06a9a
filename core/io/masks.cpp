#include "core/io/masks.h"

#include <opencv2/imgproc.hpp>
#include <utility>

#include "core/features/prompts.h"
#include "core/io/images.h"

namespace tapcut {
namespace {

using Kind = RawLabels::Kind;

constexpr size_t kMostDistinct = 300;
constexpr int kWhiteColour = 0xffffff;

void readPalette(QImage image, RawLabels& raw) {
    image.convertTo(QImage::Format_Indexed8);
    raw.kind = Kind::Palette;
    asMat(image, CV_8U).convertTo(raw.values, CV_32S);
    cv::Mat1b hidden(1, 256, uint8_t{0});
    raw.palette.resize(256);
    for (int index = 0; index < image.colorCount(); ++index) {
        raw.palette[index] = static_cast<int>(image.color(index) & kWhiteColour);
        hidden(index) = qAlpha(image.color(index)) < 128 ? 255 : 0;
    }
    if (image.hasAlphaChannel()) cv::LUT(asMat(image, CV_8U), hidden, raw.transparent);
}

void readColours(QImage image, RawLabels& raw) {
    const bool hasAlpha = image.hasAlphaChannel();
    image.convertTo(QImage::Format_ARGB32);
    std::vector<cv::Mat1b> bgra;
    cv::split(asMat(image, CV_8UC4), bgra);
    if (hasAlpha) raw.transparent = bgra[3] < 128;
    // JPEG tints the edges of a black and white mask a little.
    cv::Mat1b tinted =
        (cv::max(cv::max(bgra[0], bgra[1]), bgra[2]) - cv::min(cv::min(bgra[0], bgra[1]), bgra[2])) > 12;
    if (hasAlpha) tinted &= ~raw.transparent;
    if (cv::countNonZero(tinted) == 0) return bgra[1].convertTo(raw.values, CV_32S);
    raw.kind = Kind::Colour;
    raw.values = asMat(image, CV_32S) & kWhiteColour;
}

template <class Convert>
cv::Mat1b convertValues(const RawLabels& raw, Convert convert) {
    cv::Mat1b result(raw.values.size());
    int64_t last = INT64_MIN;
    uint8_t converted = 0;
    const int* values = raw.values[0];
    const uint8_t* transparent = raw.transparent.data;
    uint8_t* out = result[0];
    for (size_t i = 0, count = result.total(); i < count; ++i) {
        const int value = values[i];
        if (transparent != nullptr && transparent[i] != 0) {
            out[i] = kUnmarked;
            continue;
        }
        if (value != std::exchange(last, value)) converted = convert(value);
        out[i] = converted;
    }
    return result;
}

int brightnessOf(int colour) {
    return qGray(static_cast<QRgb>(colour));
}

/// An editor that saves black and white strokes with a palette orders it as it likes.
bool isBlackAndWhitePalette(const RawLabels& raw) {
    if (raw.kind != Kind::Palette || (raw.distinct.contains(kUnmarked) && raw.distinct.contains(kObject)))
        return false;
    std::set<int> colours;
    for (const int index : raw.distinct) colours.insert(raw.palette[index]);
    return colours.size() == raw.distinct.size() &&
           std::ranges::all_of(colours, [](int colour) { return colour == 0 || colour == kWhiteColour; });
}

/// Black and white with a ramp between them, from smoothing or from JPEG.
bool isSmoothed(const RawLabels& raw) {
    if (raw.kind != Kind::Grey || raw.white != 255 || raw.distinct.size() < 6 || *raw.distinct.rbegin() < 200)
        return false;
    const auto middling =
        std::ranges::count_if(raw.distinct, [](int value) { return value > 100 && value < 255; });
    return middling >= 3 && cv::countNonZero((raw.values > 40) & (raw.values < 215)) <
                                0.2 * static_cast<double>(raw.values.total());
}

/// Floats that are all 0 or 1 are class indices, as they would be beside a 2.
bool holdsFractions(const cv::Mat& samples) {
    return samples.depth() >= CV_32F && cv::checkRange(samples, true, nullptr, 0, 1.0001) &&
           cv::countNonZero((samples > 0) & (samples < 1)) > 0;
}

std::string listed(const std::set<int>& values) {
    std::string list;
    for (size_t count = 0; const int value : values) {
        if (++count > 12) return list + ", ...";
        list += text(count > 1 ? ", " : "", value);
    }
    return list;
}

}  // namespace

RawLabels readRawLabels(const Path& path) {
    auto [image, samples] = decode(path);
    RawLabels raw{.path = path};
    if (samples.channels() > 1) image = storedImage({{}, std::exchange(samples, {})});
    if (image.format() == QImage::Format_Grayscale16) samples = asMat(image, CV_16U);
    if (image.format() == QImage::Format_Grayscale8) samples = asMat(image, CV_8U);
    if (!samples.empty()) {
        const bool fractions = holdsFractions(samples);
        samples.convertTo(raw.values, CV_32S, fractions ? 255 : 1);
        raw.white = samples.depth() == CV_8U || fractions ? 255 : 65535;
    } else if (image.colorCount() > 0) {
        readPalette(image, raw);
    } else {
        readColours(image, raw);
    }
    convertValues(raw, [&](int value) {
        if (raw.distinct.size() < kMostDistinct) raw.distinct.insert(value);
        return uint8_t{0};
    });
    return raw;
}

std::map<int, RunMask> masksByValue(const cv::Mat1i& values) {
    std::map<int, std::pair<int, std::vector<std::vector<RunMask::Run>>>> found;
    for (int y = 0; y < values.rows; ++y) {
        const int* row = values[y];
        for (int x = 0, end = 0; x < values.cols; x = end) {
            while (end < values.cols && row[end] == row[x]) ++end;
            if (row[x] == 0) continue;
            auto& [top, rows] = found.try_emplace(row[x], y, 0).first->second;
            rows.resize(y - top + 1);
            rows.back().push_back({x, end});
        }
    }
    std::map<int, RunMask> masks;
    for (const auto& [value, runs] : found) masks.try_emplace(value, runs.first, runs.second);
    return masks;
}

cv::Mat1i readColourCodes(const Path& path) {
    const QImage image = storedImage(decode(path)).convertToFormat(QImage::Format_RGB32).rgbSwapped();
    return asMat(image, CV_32S) & kWhiteColour;
}

cv::Mat1b readScribbles(const Path& path) {
    const RawLabels raw = readRawLabels(path);
    const bool hasAlpha = !raw.transparent.empty() && cv::countNonZero(raw.transparent) > 0;
    const bool byColour = hasAlpha && isBlackAndWhitePalette(raw);
    // Beside a 1, which is the object, grey 255 can only mean unmarked.
    const bool byIndex = (raw.kind == Kind::Palette && !byColour) ||
                         (raw.kind == Kind::Grey && raw.distinct.contains(1) &&
                          (!hasAlpha || !raw.distinct.contains(raw.white)) && !isSmoothed(raw));
    const bool smoothed = isSmoothed(raw);
    const cv::Mat1b marks = convertValues(raw, [&](int value) -> uint8_t {
        if (byIndex) return std::min<int>(value, kUnmarked);
        if (byColour) return raw.palette[value] == 0 ? kBackground : kObject;
        if (raw.kind == Kind::Colour) {
            throw FileError(path,
                            "has coloured strokes. Paint the object white and the background black on a "
                            "transparent layer, or save class indices as a palette PNG.");
        }
        if (value > 1 && value < 32 && !smoothed) return value;
        return 2 * value > raw.white ? kObject : kBackground;
    });
    if (boundsOf(marks, kUnmarked).empty()) {
        throw FileError(path,
                        "has no unmarked pixel. Save strokes on a transparent layer, or as a palette PNG "
                        "with index 255 for unmarked pixels. For a rough mask, use --mask.");
    }
    return marks;
}

cv::Mat1b readRoughMask(const Path& path) {
    const RawLabels raw = readRawLabels(path);
    const bool hasAlpha = !raw.transparent.empty() && cv::countNonZero(raw.transparent) > 0;
    if (hasAlpha && (raw.kind == Kind::Colour || raw.distinct.size() == 1))
        return ~raw.transparent;  // A cut-out.
    const bool blackAndWhite = isBlackAndWhitePalette(raw);
    const bool indices = raw.kind != Kind::Grey ||
                         (raw.distinct.size() < 32 && raw.distinct.lower_bound(32) == raw.distinct.end());
    const int white = raw.distinct.empty() || *raw.distinct.rbegin() <= 255 ? 255 : raw.white;
    const bool voidBorder = raw.kind == Kind::Palette && raw.distinct.size() > 2;
    cv::Mat1b rough = convertValues(raw, [&](int value) -> uint8_t {
        if (blackAndWhite) return brightnessOf(raw.palette[value]);
        if (raw.kind == Kind::Palette && raw.distinct.size() > 32) return brightnessOf(raw.palette[value]);
        if (indices) return value == 0 || (voidBorder && value == kUnmarked) ? 0 : 255;
        return cv::saturate_cast<uint8_t>(255.0 * value / white);
    });
    if (hasAlpha) rough.setTo(0, raw.transparent);
    return rough;
}

void MaskCoding::observe(const RawLabels& mask) {
    if (isSmoothed(mask) || isBlackAndWhitePalette(mask)) {
        hasSplitMasks_ = true;
        return;
    }
    std::set<int>& flat = mask.kind == Kind::Grey ? levels_ : indices_;
    std::set<int>& seen = mask.kind == Kind::Colour ? colours_ : flat;
    const size_t before = seen.size();
    seen.insert(mask.distinct.begin(), mask.distinct.end());
    if (seen.size() > before && mask.kind != Kind::Palette) example_ = mask.path;
}

void MaskCoding::settle(std::optional<int> ignored) {
    // In a folder of colour masks, a mask whose only class is white or grey looks like a grey mask.
    const std::set<int> greys = colours_.empty() ? std::set<int>() : std::exchange(levels_, {});
    for (const int level : greys) colours_.insert(level * 0x010101);
    for (std::set<int>* values : {&indices_, &levels_, &colours_})
        std::erase_if(*values, [&](int value) { return value == 0 || value == ignored; });
    if (colours_.size() >= kUnmarked)
        throw FileError(
            example_, "has too many colours for a mask. Save masks as PNG, with one flat colour per class.");
    const bool oneClass = levels_.size() == 1 && *levels_.begin() >= 128;
    numbersObjects_ = !oneClass && !levels_.empty() && *levels_.rbegin() > kUnmarked;
    const auto large = levels_.lower_bound(100);
    if (!oneClass && !numbersObjects_ && !levels_.empty() &&
        (*levels_.begin() < 0 ||
         (large != levels_.end() && *large != kUnmarked && std::distance(levels_.begin(), large) < 8))) {
        throw FileError(example_, "the masks hold 0, ", listed(levels_),
                        ", which could be classes or shades of doubt. Name a value to leave out with "
                        "--ignore, or save class indices as palette PNGs.");
    }
    for (const Kind kind : {Kind::Palette, Kind::Grey, Kind::Colour}) {
        classOf_[kind][0] = kBackground;
        if (ignored) classOf_[kind][*ignored] = kUnmarked;
    }
    for (const int index : indices_)
        classOf_[Kind::Palette][index] = indices_ == std::set<int>{kUnmarked} ? kObject : index;
    for (const int level : levels_)
        classOf_[Kind::Grey][level] = oneClass || numbersObjects_ ? kObject : level;
    for (uint8_t next = 1; const int colour : colours_) classOf_[Kind::Colour][colour] = next++;
    for (const int level : greys)
        classOf_[Kind::Grey].emplace(level, classOf_[Kind::Colour][level * 0x010101]);
}

int MaskCoding::highestClass() const {
    int highest = hasSplitMasks_ ? kObject : kBackground;
    for (const auto& [kind, table] : classOf_) {
        for (const auto& [value, label] : table)
            highest = std::max<int>(highest, label == kUnmarked ? 0 : label);
    }
    return highest;
}

cv::Mat1b MaskCoding::classesOf(const RawLabels& mask) const {
    if (isSmoothed(mask))
        return convertValues(mask, [](int value) { return value > 127 ? kObject : kBackground; });
    if (isBlackAndWhitePalette(mask))
        return convertValues(mask,
                             [&](int index) { return mask.palette[index] != 0 ? kObject : kBackground; });
    // Of very many numbered objects, not all were observed.
    const std::map<int, uint8_t>& table = classOf_.at(mask.kind);
    return convertValues(mask, [&](int value) { return table.contains(value) ? table.at(value) : kObject; });
}

}  // namespace tapcut
