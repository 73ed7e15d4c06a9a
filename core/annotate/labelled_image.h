#pragma once

#include <string>

#include "core/annotate/prompts.h"

namespace tapcut {

/// An image with its true labels, to learn from or to score against.
struct LabelledImage {
    std::string name;
    cv::Mat3b image;
    cv::Mat1b classes;           ///< Class indices; 0 is the background and kUnmarked is ignored or unknown.
    std::vector<Prompts> given;  ///< One for each object, if the prompts are a person's.
    std::vector<RunMask> objects;  ///< Where the format tells them apart.
    /// More objects may lie where `classes` is unmarked. Those that are there are whole.
    bool unfinished = false;
    /// Its outlines show what an object is, but not where its edge lies.
    bool rough = false;

    /// Bounds the memory that training takes. The learners work at a smaller size anyway.
    void reduceTo(double pixels);
};

}  // namespace tapcut
