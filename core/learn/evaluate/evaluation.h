// Scores a model on one labelled image.
#pragma once

#include <optional>

#include "core/edit/job.h"
#include "core/learn/simulate/examples.h"

namespace tapcut {

inline constexpr int kMostClicks = 20;

struct Scores {
    double iou = 0;
    double boundary = 0;
    double accuracy = 0;  ///< Of pixels.
    double brier = 0;
    double hardBrier = 0;  ///< Of the mask taken as a probability.
    double milliseconds = 0;
    double clicksTo85 = 0;  ///< kMostClicks counts a failure; 0 if clicks were not simulated.
    double clicksTo90 = 0;
};

/// A result to look at: the image's first object.
struct Evaluation {
    Scores scores;  ///< The mean over the image's objects.
    cv::Mat1b mask;
    cv::Mat1b truth;
};

/// With no prompt, or with marks alone, an automatic model is scored class by class, the background of two
/// classes left out. With other given prompts, all objects together are compared with all classes together.
/// With a simulation, each object is prompted and scored by itself; simulated clicks go on until 90% is
/// reached. Empty if there is no object to simulate a prompt for.
std::optional<Evaluation> evaluateImage(const LabelledImage& image,
                                        const std::optional<Simulation>& simulation,
                                        const SolveSettings& settings, uint64_t seed);

Scores meanOf(const std::vector<Scores>& all);

}  // namespace tapcut
