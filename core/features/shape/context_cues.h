// Features of the estimate's own shape.
#pragma once

#include "core/features/cues.h"

namespace tapcut {

/// The estimate's log ratio over this view; 0 if there is no estimate yet.
Planes scoreCue(Cues& cues);

/// The estimate's probability, blurred at three scales, and its mean over the view.
Planes smoothCues(Cues& cues);

/// The best score in a pixel's row or column, whichever is lower, and how far the pixel falls short of it.
/// An object reaches the sides of its box, so a line inside with no object in it is suspect.
Planes reachCues(Cues& cues);

}  // namespace tapcut
