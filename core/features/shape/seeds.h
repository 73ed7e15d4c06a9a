#pragma once

#include "core/features/cues.h"

namespace tapcut {

/// The pixels that the prompts vouch for, as masks.
struct Seeds {
    explicit Seeds(Cues& cues);

    cv::Mat1b object;      ///< Marked.
    cv::Mat1b background;  ///< Marked.
    cv::Mat1b core;        ///< Well inside the outline, or the middle of the box.
    cv::Mat1b surround;    ///< Well outside the outline, outside the box, or else the view's border.

    /// What colours are first learned from. Neither is empty unless the prompts leave no choice.
    cv::Mat1b objectSamples;
    cv::Mat1b backgroundSamples;
};

}  // namespace tapcut
