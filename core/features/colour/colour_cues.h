// Features that ask whether a pixel looks more like the object or like the background, as log ratios.
#pragma once

#include "core/features/cues.h"

namespace tapcut {

/// From smoothed colour histograms of the prompts' samples.
Planes histogramCue(Cues& cues);

/// For colour, texture and chroma: against the prompts' samples nearby, all of them, and the surround.
Planes promptColourCues(Cues& cues);

/// For colour, texture and chroma: against the estimate at three distances, and everywhere but nearby.
Planes estimateColourCues(Cues& cues);

}  // namespace tapcut
