#pragma once

#include "core/annotate/labelled_image.h"

namespace tapcut {

/// Images of what photographs of things seldom show: thin curves, small specks and glowing spots, painted on
/// plain grounds and on parts of the hosts.
std::vector<LabelledImage> paintedObjects(const std::vector<LabelledImage>& hosts, int count, uint64_t seed);

}  // namespace tapcut
