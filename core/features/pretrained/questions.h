// Prompts in the terms that the network understands: points, a box and a coarse mask.
#pragma once

#include "core/features/pretrained/sam.h"
#include "core/features/view.h"

namespace tapcut {

/// Whether this names a question: some of these parts, joined by "+".
/// - `box`: the box, if there is one
/// - `region`: the bounds of the box or the outline
/// - `extent`: the bounds of the estimate
/// - `marks`: the clicks, and a few points of the strokes
/// - `core`: the innermost point of the estimate
/// - `mask`: the estimate itself
bool isQuestion(const std::string& name);

/// What is known when the network is asked. The planes have the size of its masks, and are not mirrored.
struct Evidence {
    Evidence(const Prompts& prompts, const Estimate& estimate, const Sight& shown, cv::Size image);

    struct Point {
        cv::Point2f place;  ///< From 0 to 1 across the sight.
        bool isObject;
    };

    Sight sight;
    cv::Size imageSize;
    cv::Rect2f region;  ///< Likewise; empty without a box or an outline.
    bool hasBox = false;
    std::vector<Point> marks;  ///< The newest first.
    cv::Mat1b objectMarks;
    cv::Mat1b backgroundMarks;
    cv::Mat1b outline;
    cv::Mat1f score;  ///< The estimate's.
};

nn::SamQuestion phrased(const std::string& question, const Evidence& evidence);

/// The newest mark that the network would be told of, if any.
const Stroke* newestMark(const Prompts& prompts);

}  // namespace tapcut
