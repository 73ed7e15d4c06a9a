// All of an image's prompts at once, as the commands have them, given to an Editor one by one.
#pragma once

#include <set>

#include "core/edit/editor.h"

namespace tapcut {

struct ObjectPrompts {
    Prompts prompts;
    uint8_t label = kObject;
};

/// The probabilities of an image's labels. Each object keeps only its own frame, and a whole plane is made
/// when it is asked for.
class LabelMaps {
public:
    /// An object over those before it. What they all leave is the background's.
    void cover(uint8_t label, ProbabilityMap map);
    /// One class of a scene, whose maps add up to 1 by themselves.
    void addClass(uint8_t label, ProbabilityMap map);

    cv::Mat1f over(uint8_t label, cv::Rect part) const;

private:
    std::vector<std::pair<uint8_t, ProbabilityMap>> maps_;
    bool ofScene_ = false;
};

struct Labelling {
    cv::Mat1b labels;
    LabelMaps probability;
    Summary summary;
    float temperature = 1;
    std::optional<Energy> energy;  ///< The last object's, or the scene's.
};

/// Whether an automatic model labels the image: it does for one set of marks, or no prompt.
bool usesAutomaticRecipe(const Model& model, const std::vector<ObjectPrompts>& objects);

/// The marks of classes beyond object and background.
std::map<uint8_t, RunMask> furtherClasses(const Prompts& prompts);

/// Whether the only prompts are strokes of several classes, which make a scene.
bool hasCompetingStrokes(const std::vector<ObjectPrompts>& objects);

/// The labels that labelImage may give, and has probabilities for.
std::set<uint8_t> labelsOf(const Model& model, const std::vector<ObjectPrompts>& objects);

/// Makes and accepts the objects in their order, with each one's prompts in theirs. Marks with further
/// classes, and an automatic model, paint a scene instead.
Labelling labelImage(const cv::Mat3b& pixels, const SolveSettings& settings,
                     const std::vector<ObjectPrompts>& objects, const JobRunner::Extras& extras = {});

}  // namespace tapcut
