// What a folder's masks mean, judged over all of them: one file may hold no object, or only one class.
#pragma once

#include <optional>

#include "core/io/datasets/class_list.h"
#include "core/io/images/masks.h"

namespace tapcut {

/// What the person has said of the masks.
struct MaskHints {
    ClassList list;
    std::optional<int> ignored;  ///< A value that marks pixels to leave out, such as a trimap's 128.
    bool instances = false;      ///< Values number the objects of one class.
};

class MaskCoding {
public:
    void observe(const RawLabels& mask);

    /// Throws if the values seen could mean several things.
    void settle(const MaskHints& hints);

    /// Class indices, with kUnmarked for ignored pixels.
    cv::Mat1b classesOf(const RawLabels& mask) const;

    /// From index 0, with a name for every class in the masks.
    const std::vector<std::string>& names() const { return names_; }

    /// Whether the values number the objects of one class.
    bool numbersObjects() const { return numbersObjects_; }

    /// Where a guess was made that the person should know of.
    const std::vector<std::string>& notes() const { return notes_; }

private:
    using Kind = RawLabels::Kind;

    void settleLevels();
    void settleColours(const MaskHints& hints);
    void nameClasses();

    std::map<Kind, std::set<int>> seen_;
    Path example_;
    bool hasSplitMasks_ = false;    ///< Those that are black and white, whatever their values.
    bool hasLoneWhite_ = false;     ///< A grey mask with 255 and no small value.
    bool hasVoidBeside_ = false;    ///< A grey mask with both.
    bool layersHaveBlack_ = false;  ///< Among the opaque pixels of masks with transparent ones.
    bool layersHaveMore_ = false;

    std::map<Kind, std::map<int, uint8_t>> classOf_;
    bool numbersObjects_ = false;
    std::vector<std::string> names_;
    std::vector<std::string> notes_;
};

}  // namespace tapcut
