// The steps from prompts to a mask, which the Segmenter and the learners both call: predict at the working
// size, refine to a finer view, and cut. A correction also goes through confine.h.
#pragma once

#include "core/base/cancel.h"
#include "core/features/cues.h"
#include "core/infer/grid_cut.h"
#include "core/segment/model.h"
#include "core/segment/request.h"

namespace tapcut {

struct Prediction : Estimate {
    bool makeshift = false;  ///< It went without a close-up that was not at hand.
    bool fine = false;       ///< It is at full size, because it would vanish at any other.
};

/// Runs the recipe's stages. The estimate is empty if it has none.
Prediction predict(const Image& image, const Prompts& prompts, const Recipe& recipe,
                   const Request& request = {});

/// The size of a frame's first energy: its own, unless it is large.
cv::Size previewSize(cv::Size frame);

/// What the first energy covers: the whole image, unless that is large or the pretrained network has
/// found where the object ends.
View firstView(const Image& image, const Prompts& prompts, const Recipe& recipe, const Estimate& prediction,
               cv::Rect alsoCover = {});

/// After the pretrained network, a small object has been seen in all its detail, and sharpening only does
/// harm.
bool needsSharpening(const Estimate& estimate, const View& view);

/// The cues that the recipe's energy weighs, with the estimate sharpened to the view if the recipe can.
Cues refine(const Recipe& recipe, const Estimate& estimate, const View& view);

/// The recipe's energy over one view.
struct Level {
    View view;
    BinaryEnergy energy;
    bool guessed = false;  ///< The energy holds only the prompt's own shape.

    bool isFullSize() const { return view.size() == view.frame.size(); }
};

/// `weights`, if not empty, are this recipe's edge weights for this view.
Level levelOf(const Recipe& recipe, Cues cues, std::vector<Plane<float>> weights = {});

/// A level that starts from an estimate which is trusted, but for its boundary.
Level levelFrom(const Recipe& recipe, const Estimate& trusted, const View& view);

/// For when the image says nothing: each pixel is a little likelier than not to follow the prompt's own
/// shape.
Level guessedLevel(const Recipe& recipe, const View& view);

/// Favours the parts of a rough mask that the prediction was too coarse to see, if the level is at full size.
/// They stay where the image has an edge round them.
void keepFineParts(Level& level, const Prompts& prompts, const Recipe& recipe);

/// Enlarges a level's labels in steps, cutting at each, and returns the level at full size over `frame`.
Level refineToFullSize(const Image& image, const Prompts& prompts, const Recipe& recipe,
                       const Estimate& prediction, const View& view, const cv::Mat1b& labels, cv::Rect frame,
                       Cancel cancel);

/// The exact minimum, as 0 and 1. If a box or an outline would come out nearly empty, the level is
/// first replaced by the guessed one.
cv::Mat1b cut(Level& level, const Recipe& recipe, GridCut& solver);

/// Raises biases just enough to make these labels the one minimum, so that the marginals and the saved
/// energy agree with a mask that corrections have shaped, and doubt stays where it was.
void hold(BinaryEnergy& energy, const cv::Mat1b& labels, double temperature);

/// A full-size level's energy over the whole image.
BinaryEnergy wholeEnergy(const Level& level, const Recipe& recipe, cv::Size image);

}  // namespace tapcut
