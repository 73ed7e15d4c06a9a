// Features of the cheapest path from a pixel to something known, under four ideas of what a step costs:
// edges, their squares, changes of texture, and changes of how object-like the colour is.
#pragma once

#include "core/features/cues.h"

namespace tapcut {

/// The least sum of `cost` over an 8-connected path from a seed, per lane. Two rounds of raster scans find
/// it for paths that turn back at most three times, and else a slightly longer one.
QuadPlane pathLengths(const QuadPlane& cost, const cv::Mat1b& seeds);

/// Log path lengths to each kind of seed.
Planes promptPathCues(Cues& cues);

/// The least range of colours along a path (Strand and others, 2013), from the object and from outside it.
Planes barrierCues(Cues& cues);

/// Log ratios of the path lengths to the estimate's sure background and to its sure object.
Planes estimatePathCues(Cues& cues);

/// How much of the other label lies between a pixel and the seeds: it exposes islands and holes.
Planes connectionCues(Cues& cues);

/// The estimate, averaged over the pixels that a cheap path reaches.
Planes spreadCues(Cues& cues);

}  // namespace tapcut
