// A part of the image, with its prompts, at the size that one step of the pipeline works at.
#pragma once

#include "core/annotate/prompts.h"
#include "core/image/image.h"
#include "core/image/resample.h"

namespace tapcut {

struct View {
    View(const Image& source, const Prompts& prompts, cv::Rect frameInImage, cv::Size size);

    cv::Size size() const { return image.size(); }

    std::string imageId;
    PromptKind kind;
    cv::Rect frame;  ///< In the image's pixels.
    cv::Mat3b image;
    cv::Mat1b marks;
    cv::Rect box;       ///< In the view's pixels; the whole view if no box was given.
    cv::Mat1b outline;  ///< 255 inside the polygon or the rough mask; empty if neither was given.
};

struct Verdict;

/// How sure an earlier step is of the object, as a log ratio, over the pixels that it saw.
struct Estimate {
    cv::Rect frame;
    cv::Mat3b image;
    cv::Mat1f score;
    std::shared_ptr<const Verdict> verdict;  ///< The last that the pretrained network gave, if it was asked.

    bool empty() const { return score.empty(); }

    /// Where the score is above `least`, in the image's pixels, with a margin of the score's own pixels.
    cv::Rect boundsAbove(double least, int margin) const;
};

/// The score of what is beyond doubt.
inline constexpr float kCertain = 7.5F;

}  // namespace tapcut
