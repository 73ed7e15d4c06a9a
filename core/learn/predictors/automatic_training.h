// Learns to segment with no prompt.
#pragma once

#include "core/learn/train.h"

namespace tapcut {

/// `classes` names every index in the images' planes, from 0. Empty if cancelled before any trees exist.
std::optional<AutomaticRecipe> trainAutomatic(const std::vector<LabelledImage>& images,
                                              const std::vector<std::string>& classes,
                                              const Training& training, EnergyReport& report);

}  // namespace tapcut
