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
    /// `prompts` must be normalised. Both must outlive the cascade.
    Cascade(const Pyramid& pyramid, const Prompts& prompts, int workingPixels);

    /// The features that `stage` will see.
    Cues& prepare(const Stage& stage);

    /// `cut` lends its memory to a stage that has pairwise terms.
    void run(const Stage& stage, GridCut& cut);

    /// Frees the features; they are computed again on demand.
    void release();

    const Estimate& estimate() const { return estimate_; }
    cv::Rect frame() const { return frame_; }

private:
    void zoom();

    const Pyramid* pyramid_;
    const Prompts* prompts_;
    int workingPixels_;
    cv::Rect frame_;
    bool zoomed_ = false;  ///< For the stage that comes next.
    Estimate estimate_;
    std::unique_ptr<Cues> cues_;
    std::vector<Term> pairwise_;  ///< What energy_'s weights were made from.
    BinaryEnergy energy_;
};

/// The prompts' own shape, for when the image says nothing: the outline, or the ellipse in the box.
cv::Mat1b promptShape(const View& view);

/// Whether so little of a box or an outline is object that the person cannot have meant it.
bool hasCollapsed(const cv::Mat1b& mask, const View& view);

}  // namespace tapcut
