// A recipe's stages at the working size, one at a time: the segmenter runs them, and the learner looks in
// between.
#pragma once

#include <memory>

#include "core/features/cues.h"
#include "core/infer/grid_cut.h"
#include "core/segment/model.h"

namespace tapcut {

class Cascade {
public:
    /// The image must outlive the cascade.
    Cascade(const Image& image, Prompts prompts, int workingPixels);

    /// The features that `stage` will see.
    Cues& prepare(const Stage& stage);

    void run(const Stage& stage);

    /// Frees the features; they are computed again on demand.
    void release();

    const Estimate& estimate() const { return estimate_; }
    cv::Rect frame() const { return frame_; }

private:
    void zoom();

    const Image* image_;
    Prompts prompts_;
    int workingPixels_;
    cv::Rect frame_;
    bool zoomed_ = false;  ///< For the stage that comes next.
    Estimate estimate_;
    std::unique_ptr<Cues> cues_;
    std::vector<Term> pairwise_;  ///< What energy_'s weights were made from.
    BinaryEnergy energy_;
    std::unique_ptr<GridCut> cut_;
};

/// The prompts' region and enough around it to show what the background looks like.
cv::Rect promptFrame(const Prompts& prompts, cv::Size image);

/// The prompts' own shape, for when the image says nothing: the outline, or the ellipse in the box.
cv::Mat1b promptShape(const View& view);

/// Whether so little of a box or an outline is object that the person cannot have meant it.
bool hasCollapsed(const cv::Mat1b& mask, const View& view);

}  // namespace tapcut
