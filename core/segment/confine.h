// The confine step: a correction changes only what is connected to it.
#pragma once

#include "core/features/view.h"

namespace tapcut {

/// A mask that the person has let stand, and where they want it changed. With neither `adding` nor
/// `removing`, it stands whole.
struct Correction {
    RunMask before;
    RunMask adding;         ///< What it gains is connected to these pixels.
    RunMask removing;       ///< What it loses is connected to these.
    RunMask barred;         ///< Never gained.
    RunMask kept;           ///< Never lost.
    bool anywhere = false;  ///< The changes need no connection, and only their direction is given.

    cv::Rect bounds() const { return before.bounds() | adding.bounds() | removing.bounds(); }
};

/// Where a correction may act.
struct Reach {
    RunMask gains;
    RunMask losses;

    cv::Rect bounds() const { return gains.bounds() | losses.bounds(); }
};

/// `proposed` is what the model makes of all the prompts, over the view.
Reach confine(const cv::Mat1b& proposed, const View& view, const Correction& correction);

/// The old mask, with those of `proposed`'s changes that lie within reach and touch the correction.
RunMask corrected(const Correction& correction, const Reach& reach, const RunMask& proposed);

}  // namespace tapcut
