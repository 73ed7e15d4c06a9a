// Long work on a whole folder, for any thread. None of it replaces an annotation that a person has touched.
#pragma once

#include "core/io/datasets/dataset.h"
#include "core/learn/evaluate/evaluation.h"
#include "core/learn/train.h"

namespace tapcut {

struct TrainingPlan {
    Path source;
    bool doneOnly = false;                 ///< Of a tapcut folder: done images, and any scene's strokes.
    std::optional<Simulation> simulation;  ///< Empty for a model that needs no prompt.
    Path home;                             ///< The folder that the model is saved in; may be empty.
    std::string start;                     ///< The built-in model that it starts from, and is compared with.
};

struct TrainingOutcome {
    Model model;
    int trainedImages = 0;
    int heldOutImages = 0;
    Scores scores;
    Scores defaultScores;  ///< For a model that needs no prompt, the built-in model is given a box.
    Path file;             ///< Empty if training was cancelled.
};

/// Holds every fifth finished image out, saves the model, and scores it on those.
TrainingOutcome trainAndScore(const TrainingPlan& plan, const Watchers& watchers);

struct FolderOutcome {
    int written = 0;
    int passedOver = 0;
    Problems problems;
};

/// Gives each untouched image the automatic model's masks, with a measure of its doubt.
FolderOutcome proposeMasks(const std::vector<Path>& images, const std::shared_ptr<const Model>& model,
                           bool asScene, const Watchers& watchers);

/// Gives each untouched image the data set's annotation of the same name.
FolderOutcome importAnnotations(const std::vector<Path>& images, const Path& source, bool asScene,
                                const Watchers& watchers);

}  // namespace tapcut
