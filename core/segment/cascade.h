// A recipe's stages at the working size, one at a time: the segmenter runs them, and the learner looks in
// between.
#pragma once

#include <memory>

#include "core/features/pretrained/verdict.h"
#include "core/infer/grid_cut.h"
#include "core/segment/model.h"
#include "core/segment/request.h"

namespace tapcut {

class Cascade {
public:
    /// The image and the recipe must outlive the cascade.
    Cascade(const Image& image, Prompts prompts, const Recipe& recipe, const Request& request = {});

    /// What the pretrained network offers for a stage with an inquiry. Null after a cancellation.
    const Candidates* candidates(const Stage& stage);

    /// The features that `stage` will see.
    Cues& prepare(const Stage& stage);

    void run(const Stage& stage);

    /// Frees the features; they are computed again on demand.
    void release();

    const Estimate& estimate() const { return estimate_; }
    /// Whether it has gone without a close-up that was not at hand.
    bool isMakeshift() const { return makeshift_; }

private:
    void zoom();
    /// The object as far as it is known, with its prompts.
    cv::Rect knownBounds() const;
    bool mayLookAt(const Sight& sight);
    void askAbout(const Sight& wanted, const Inquiry& inquiry);
    void takeVerdict(const Stage& stage);

    const Image* image_;
    const Sam* sam_;
    int workingPixels_;
    Prompts prompts_;
    Request::CloseUps closeUps_;
    Cancel cancel_;
    cv::Rect frame_;
    bool framed_ = false;  ///< For the stage that comes next.
    bool makeshift_ = false;
    Estimate estimate_;
    std::optional<Candidates> candidates_;
    std::unique_ptr<Cues> cues_;
    std::vector<Term> pairwise_;  ///< What energy_'s weights were made from.
    BinaryEnergy energy_;
    std::unique_ptr<GridCut> cut_;
};

/// From 0 to 1, with a column for each candidate. A judge with no weights takes the network's word.
cv::Mat1f meritsOf(const Candidates& candidates, const Network& judge);

/// The prompts' region and enough around it to show what the background looks like.
cv::Rect promptFrame(const Prompts& prompts, cv::Size image);

/// The prompts' own shape, for when the image says nothing: the outline, or the ellipse in the box.
cv::Mat1b promptShape(const View& view);

/// Whether so little of a box or an outline is object that the person cannot have meant it.
bool hasCollapsed(const cv::Mat1b& mask, const View& view);

}  // namespace tapcut
