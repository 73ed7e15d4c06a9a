#include "core/io/datasets/mask_coding.h"

#include <QColor>
#include <utility>

#include "core/annotate/labels.h"
#include "core/base/setting_names.h"
#include "core/image/raster.h"

namespace tapcut {
namespace {

constexpr int kDeepVoid = 65535;
constexpr int kVocClasses = 21;

std::string listed(const std::set<int>& values) {
    std::string list;
    for (size_t count = 0; const int value : values) {
        if (++count > 12) return list + ", ...";
        list += text(count > 1 ? ", " : "", value);
    }
    return list;
}

/// The indices below `count`, and the void border.
std::map<int, int> vocIndices(size_t count) {
    std::map<int, int> indices{{vocColour(kUnmarked), kUnmarked}};
    for (int index = 0; index < std::min<int>(count, kUnmarked); ++index) indices[vocColour(index)] = index;
    return indices;
}

}  // namespace

void MaskCoding::observe(const RawLabels& mask) {
    const bool hasBlack = mask.distinct.contains(0);
    if (!mask.transparent.empty()) {
        layersHaveBlack_ = layersHaveBlack_ || hasBlack;
        layersHaveMore_ = layersHaveMore_ || mask.distinct.size() > (hasBlack ? 1 : 0);
    }
    if (mask.smoothed || mask.isBlackAndWhitePalette()) {
        hasSplitMasks_ = true;
        return;
    }
    if (mask.kind == Kind::Grey && mask.distinct.contains(kUnmarked))
        (mask.distinct.size() > (hasBlack ? 2 : 1) ? hasVoidBeside_ : hasLoneWhite_) = true;
    std::set<int>& seen = seen_[mask.kind];
    const size_t before = seen.size();
    seen.insert(mask.distinct.begin(), mask.distinct.end());
    if (seen.size() > before && mask.kind != Kind::Palette) example_ = mask.path;
}

void MaskCoding::settleLevels() {
    std::set<int> levels = seen_[Kind::Grey];
    std::map<int, uint8_t>& table = classOf_[Kind::Grey];
    if (levels.size() > 1 && *levels.rbegin() == kDeepVoid && *std::next(levels.rbegin()) < kUnmarked) {
        table[kDeepVoid] = kUnmarked;
        levels.erase(kDeepVoid);
    }
    if (levels.empty()) return;
    const bool oneClass = levels.size() == 1 && *levels.begin() >= 128;
    numbersObjects_ = !oneClass && (*levels.rbegin() > kUnmarked || levels.size() >= kUnmarked);
    const auto large = levels.lower_bound(100);
    const bool spaced = !oneClass && !numbersObjects_ &&
                        (*levels.begin() < 0 || (large != levels.end() && *large != kUnmarked &&
                                                 std::distance(levels.begin(), large) < 8));
    if (spaced && (*levels.begin() < 0 || names_.size() != levels.size() + 1)) {
        throw FileError(example_, "the masks hold 0, ", listed(levels),
                        ", which could be classes or shades of doubt. Name a value to leave out with ",
                        nameOf(Setting::IgnoredValue),
                        ", or "
                        "name one class for each value with ",
                        nameOf(Setting::Labels), ".");
    }
    for (int rank = 1; const int level : levels)
        table[level] = oneClass || numbersObjects_ ? kObject : (spaced ? rank++ : level);
    if (table.contains(kUnmarked) && table[kUnmarked] == kUnmarked && hasLoneWhite_ && !hasVoidBeside_) {
        notes_.push_back(
            text(example_.parent_path().string(),
                 ": some masks hold class indices, so 255 in the others counts as ignored. If it is an "
                 "object there, save all masks in one way."));
    }
}

void MaskCoding::settleColours(const MaskHints& hints) {
    const std::set<int>& colours = seen_[Kind::Colour];
    if (colours.size() >= kUnmarked)
        throw FileError(
            example_, "has too many colours for a mask. Save masks as PNG, with one flat colour per class.");
    const bool stated = !hints.list.indexOfColour.empty();
    const std::map<int, int> known =
        stated ? hints.list.indexOfColour : vocIndices(names_.empty() ? kVocClasses : names_.size());
    std::map<int, uint8_t>& table = classOf_[Kind::Colour];
    const auto unknown = std::ranges::find_if(colours, [&](int colour) { return !known.contains(colour); });
    if (unknown == colours.end() && (stated || colours.size() > 1 || names_.size() > 2)) {
        for (const auto& [colour, index] : known) {
            if (colour != hints.ignored && (colour == 0 || colours.contains(colour))) table[colour] = index;
        }
        return;
    }
    const auto nameOf = [](int colour) { return QColor(static_cast<QRgb>(colour)).name().toStdString(); };
    if (stated)
        throw FileError(example_, "the masks hold the colour ", nameOf(*unknown),
                        ", which the list of labels lacks. Add a line NAME:R,G,B for it.");
    for (uint8_t next = 1; const int colour : colours) table[colour] = next++;
    if (colours.size() == 1 && names_.size() <= 2) return;
    if (!names_.empty()) {
        notes_.push_back(text(example_.parent_path().string(),
                              ": nothing says which colour is which class, so the classes are named by their "
                              "colours. To name them, write the list of labels as lines of NAME:R,G,B."));
    }
    names_ = {"background"};
    for (const int colour : colours) names_.push_back(nameOf(colour));
}

void MaskCoding::nameClasses() {
    size_t highest = hasSplitMasks_ ? kObject : kBackground;
    for (const auto& [kind, table] : classOf_) {
        for (const auto& [value, label] : table)
            highest = std::max<size_t>(highest, label == kUnmarked ? 0 : label);
    }
    // A list that is one short has left the background out.
    if (names_.empty() || (names_.size() == highest && !soundsLikeBackground(names_[0])))
        names_.insert(names_.begin(), "background");
    while (names_.size() <= highest)
        names_.push_back(highest == 1 ? "object" : text("class ", names_.size()));
}

void MaskCoding::settle(const MaskHints& hints) {
    names_ = hints.list.names;
    // In a folder of colour masks, a mask whose only class is white or grey looks like a grey mask.
    const std::set<int> greys =
        seen_[Kind::Colour].empty() ? std::set<int>() : std::exchange(seen_[Kind::Grey], {});
    for (const int level : greys) seen_[Kind::Colour].insert(level * 0x010101);
    for (const Kind kind : {Kind::Palette, Kind::Grey, Kind::Colour}) {
        std::erase_if(seen_[kind], [&](int value) { return value == 0 || value == hints.ignored; });
        classOf_[kind][0] = kBackground;
        if (hints.ignored) classOf_[kind][*hints.ignored] = kUnmarked;
    }
    const std::set<int>& indices = seen_[Kind::Palette];
    if (hints.instances) {
        numbersObjects_ = true;
        for (const auto& [kind, values] : seen_) {
            for (const int value : values) classOf_[kind][value] = kObject;
        }
    } else {
        for (const int index : indices)
            classOf_[Kind::Palette][index] = indices == std::set<int>{kUnmarked} ? kObject : index;
        settleLevels();
        if (!seen_[Kind::Colour].empty()) settleColours(hints);
    }
    for (const int level : greys)
        classOf_[Kind::Grey].emplace(level, classOf_[Kind::Colour][level * 0x010101]);
    const auto holdsNothing = [](const auto& entry) { return entry.second.empty(); };
    // Black on a transparent ground, and nothing else anywhere, is a silhouette.
    if (layersHaveBlack_ && !hasSplitMasks_ && std::ranges::all_of(seen_, holdsNothing)) {
        for (auto& [kind, table] : classOf_) table[0] = kObject;
    }
    nameClasses();
}

cv::Mat1b MaskCoding::classesOf(const RawLabels& mask) const {
    // Where the background is painted too, what is left transparent is unknown.
    const uint8_t transparent = layersHaveBlack_ && layersHaveMore_ ? kUnmarked : kBackground;
    if (mask.smoothed)
        return mask.converted([](int value) { return value > 127 ? kObject : kBackground; }, transparent);
    if (mask.isBlackAndWhitePalette()) {
        const bool silhouette = !mask.transparent.empty() && !layersHaveMore_;
        return mask.converted(
            [&](int index) { return silhouette || mask.palette[index] != 0 ? kObject : kBackground; },
            transparent);
    }
    // Of very many numbered objects, not all were observed.
    const std::map<int, uint8_t>& table = classOf_.at(mask.kind);
    return mask.converted([&](int value) { return table.contains(value) ? table.at(value) : kObject; },
                          transparent);
}

}  // namespace tapcut
