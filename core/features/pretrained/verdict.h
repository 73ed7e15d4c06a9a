// What the network has said, once its candidates are judged, and the cues that come of it.
#pragma once

#include "core/features/cues.h"
#include "core/features/pretrained/candidates.h"

namespace tapcut {

struct Verdict {
    cv::Rect frame;  ///< Of the planes, which hold log odds.
    cv::Mat1f best;
    cv::Mat1f blend;      ///< Of all candidates, by their merit.
    cv::Mat1f likeBest;   ///< The same, of those that differ from the best only in detail.
    Estimate earlier;     ///< What was believed before; it may be empty.
    float merit = 0;      ///< The best one's, from 0 to 1.
    float agreement = 0;  ///< Of the best one with the earlier estimate.
    RunMask newest;       ///< The newest mark's pixels.
    bool newestIsObject = true;
};

/// `merits` has a column for each candidate, from 0 to 1.
Verdict verdictOn(const Candidates& candidates, const cv::Mat1f& merits, const Prompts& prompts,
                  Estimate earlier);

/// The best candidate's log odds. Where the network was not asked, it is the estimate's score.
Planes bestAnswerCue(Cues& cues);

/// The two blends, the earlier estimate, the merit and the agreement.
Planes verdictCues(Cues& cues);

/// Of the newest mark: the distance to it, its label, the change that it touches, the depth of the error that
/// it lies in, and four guesses at that error's extent: a disc, a wider one, a band along the outline, and
/// its colour.
Planes newestMarkCues(Cues& cues);

}  // namespace tapcut
