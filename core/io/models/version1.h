#pragma once

#include <string>
#include <vector>

namespace tapcut {

/// The trees of a version 1 model name no inputs, and count through this list. It never changes.
std::vector<std::string> version1TreeInputs(bool usesPosition, int scores);

}  // namespace tapcut
