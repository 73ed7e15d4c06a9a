// COCO's three ways to write a mask. Run lengths go down the columns, and start with a run of zeros.
#pragma once

#include <string>

#include "core/base/run_mask.h"

namespace tapcut {

using RunLengths = std::vector<int64_t>;

RunLengths runLengthsOf(const RunMask& mask, cv::Size size);

/// Throws Error unless the runs fill the image exactly.
RunMask maskOfRunLengths(const RunLengths& lengths, cv::Size size);

std::string compressRunLengths(const RunLengths& lengths);
RunLengths expandRunLengths(std::string_view compressed);

/// The same pixels as pycocotools sets for this ring of x, y pairs.
RunMask maskOfCocoRing(const std::vector<double>& ring, cv::Size size);

}  // namespace tapcut
