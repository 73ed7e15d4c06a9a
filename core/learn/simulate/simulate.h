// Prompts that a person might have given for a known object. The truth holds kObject, kBackground and
// kUnmarked, and has at least one object pixel.
#pragma once

#include "core/annotate/prompts.h"

namespace tapcut {

enum class Gesture { Scribbles, Clicks, Box, Polygon, RoughMask };

struct Simulation {
    Gesture gesture = Gesture::Box;
    int points = 0;      ///< Of a polygon; 0 varies them.
    bool tight = false;  ///< Whether a box is just the object's bounds.
};

PromptKind kindOf(Gesture gesture);

/// For Gesture::Clicks this is the first click; correctingClick gives the others.
Prompts simulate(const cv::Mat1b& truth, Simulation simulation, cv::RNG& random);

/// The click user of the RITM benchmark (Sofiiuk and others, 2022): a disc at the deepest point of what
/// `mask` has wrong, no larger than `radius` nor than the error. Empty if nothing is wrong.
std::optional<Stroke> correctingClick(const cv::Mat1b& mask, const cv::Mat1b& truth, int radius = 5);

/// A short stroke through the same error, in place of that click.
Stroke strokeThrough(const Stroke& click, const cv::Mat1b& mask, const cv::Mat1b& truth, cv::RNG& random);

/// The objects in a plane of class indices, each as a truth: one per class, or one per connected part
/// where the class is scattered, as cells are.
std::vector<cv::Mat1b> objectsOf(const cv::Mat1b& classes);

}  // namespace tapcut
