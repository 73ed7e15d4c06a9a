// Keeps a correcting stroke from disturbing distant parts of a mask that the person has let stand.
#pragma once

#include "core/features/view.h"

namespace tapcut {

/// What a result leaves behind for the next stroke. It is small enough to keep for every undo step.
struct Baseline {
    cv::Rect frame;
    cv::Mat score;  ///< 8-bit signed, in sixteenths.
};

Baseline makeBaseline(cv::Rect frame, const cv::Mat1f& score);
cv::Mat1f scoreOf(const Baseline& baseline);

/// A stroke corrects when much of it contradicts the baseline; then only the changes that it touches are
/// taken from `score`. Any other stroke is fresh evidence, and all of `score` stands.
///
/// `stroke` holds the new marks alone, over the view.
cv::Mat1f confineToStroke(const cv::Mat1f& score, const View& view, const cv::Mat1b& stroke,
                          const Baseline& baseline);

}  // namespace tapcut
