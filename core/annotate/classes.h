// The classes that objects belong to.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tapcut {

/// Objects refer to a class by its id, so that renaming or reordering classes never relabels them.
struct ObjectClass {
    std::string id;
    std::string name;
    uint32_t colour = 0;  ///< 0xRRGGBB.
    std::string record;   ///< See Annotation::record.

    bool operator==(const ObjectClass&) const = default;
};

using Classes = std::vector<ObjectClass>;

/// Two ids are in no list of classes: pixels that belong to no class, and pixels to leave out of training.
inline const std::string kBackgroundClass = "_background_";
inline const std::string kIgnoredClass = "__ignore__";

inline constexpr size_t kMostClasses = 254;

/// A class with a fresh id and the next colour of a palette that colour-blind people can tell apart.
ObjectClass newClass(const std::string& name, const Classes& existing, size_t most = kMostClasses);

/// The class of this name, which is added if it is new.
ObjectClass& classNamed(const std::string& name, Classes& classes, size_t most = kMostClasses);

/// The class of this id, or a stand-in for the background or for ignored pixels.
const ObjectClass& classOf(const std::string& id, const Classes& classes);

/// `classes` with what was added, changed and removed between `before` and `after`.
Classes withChanges(Classes classes, const Classes& before, const Classes& after);

bool listsClass(const Classes& classes, const std::string& id);

}  // namespace tapcut
