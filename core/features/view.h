// A part of the image, with its prompts, at the size that one step of the pipeline works at.
#pragma once

#include "core/features/prompts.h"

namespace tapcut {

/// An 8-bit BGR image and its halvings, so that a reduced view of a large image reads few pixels.
class Pyramid {
public:
    explicit Pyramid(const cv::Mat3b& image);

    const cv::Mat3b& image() const { return levels_.front(); }
    cv::Size size() const { return image().size(); }
    cv::Rect bounds() const { return {{}, size()}; }
    /// Level n is 2^n times smaller.
    const std::vector<cv::Mat3b>& levels() const { return levels_; }
    cv::Mat3b sample(cv::Rect frame, cv::Size size) const;

private:
    std::vector<cv::Mat3b> levels_;
};

struct View {
    /// `prompts` must be normalised.
    View(const Pyramid& pyramid, const Prompts& prompts, cv::Rect frameInImage, cv::Size size);

    cv::Size size() const { return image.size(); }

    PromptKind kind;
    cv::Rect frame;  ///< In the image's pixels.
    cv::Mat3b image;
    cv::Mat1b marks;
    cv::Rect box;       ///< In the view's pixels; the whole view if no box was given.
    cv::Mat1b outline;  ///< 255 inside the polygon or the rough mask; empty if neither was given.
};

/// How sure an earlier step is of the object, as a log ratio, over the pixels that it saw.
struct Estimate {
    cv::Rect frame;
    cv::Mat3b image;
    cv::Mat1f score;

    bool empty() const { return score.empty(); }

    /// Where the score is above `least`, in the image's pixels, with a margin of the score's own pixels.
    cv::Rect boundsAbove(double least, int margin) const;
};

/// The score of what is beyond doubt.
inline constexpr float kCertain = 7.5F;

/// Redraws `plane`, which covers `from`, so that it covers `to` at `size`. What it lacks is `outside`.
cv::Mat reframe(const cv::Mat& plane, cv::Rect from, cv::Rect to, cv::Size size, double outside);

/// By the nearest pixel. Empty labels stay empty.
cv::Mat1b resizedLabels(const cv::Mat1b& labels, cv::Size size);

/// A pixel is marked if any that it covers is, so that thin strokes survive.
cv::Mat1b resizedMarks(const cv::Mat1b& marks, cv::Size size);

/// `size` scaled to about this many pixels.
cv::Size scaledToPixels(cv::Size size, double pixels);

}  // namespace tapcut
