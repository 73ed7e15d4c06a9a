// Text files that name a data set's classes.
#pragma once

#include <map>

#include "core/io/files/files.h"

namespace tapcut {

struct ClassList {
    std::vector<std::string> names;    ///< From index 0.
    std::map<int, int> indexOfColour;  ///< By 0xRRGGBB; empty unless the lines give colours.
};

/// One class per line: a name, or NAME:R,G,B as in CVAT's labelmap.txt. labelme's __ignore__ is dropped.
ClassList readClassList(const Path& path);

/// Whether people use this name for the pixels of no class.
bool soundsLikeBackground(const std::string& name);

}  // namespace tapcut
