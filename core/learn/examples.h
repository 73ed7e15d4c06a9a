// What the learner and the evaluator work from.
#pragma once

#include <memory>
#include <string>

#include "core/base/run_mask.h"
#include "core/features/view.h"
#include "core/learn/simulate.h"

namespace tapcut {

struct LabelledImage {
    std::string name;
    cv::Mat3b image;
    cv::Mat1b classes;             ///< Class indices; 0 is the background and kUnmarked is ignored.
    std::vector<Prompts> given;    ///< One for each object, if the prompts are a person's.
    std::vector<RunMask> objects;  ///< Where the format tells them apart.

    /// Each object as a truth, or the largest few of very many.
    std::vector<cv::Mat1b> truths() const;

    /// Bounds the memory that training takes. The learners work at a smaller size anyway.
    void reduceTo(double pixels);
};

/// One object with its prompts, which are normalised.
struct Example {
    std::shared_ptr<const Pyramid> pyramid;
    cv::Mat1b truth;
    Prompts prompts;
    int image = 0;  ///< Examples of one image share this, so that they are held out together.
    Gesture gesture = Gesture::Box;
};

/// Every class counts as the object.
cv::Mat1b anyClassAsObject(const cv::Mat1b& classes);

/// An example for each of the given prompts of this kind.
std::vector<Example> givenExamples(const std::vector<LabelledImage>& images, PromptKind kind);

/// `count` examples with simulated prompts, going round the images. With `vary`, some are cropped, drained
/// of colour or repainted, so that a few images teach more than their own looks.
std::vector<Example> simulatedExamples(const std::vector<LabelledImage>& images,
                                       const std::vector<Simulation>& simulations, int count, bool vary,
                                       uint64_t seed);

template <class T>
std::vector<T> evenlyThinned(const std::vector<T>& all, size_t most) {
    const size_t count = std::min(all.size(), most);
    std::vector<T> result;
    result.reserve(count);
    for (size_t index = 0; index < count; ++index) result.push_back(all[index * all.size() / count]);
    return result;
}

/// The truth over a view.
cv::Mat1b truthIn(const View& view, const cv::Mat1b& truth);

/// Streams that are unrelated even for neighbouring seeds, which cv::RNG's own are not.
cv::RNG randomStream(uint64_t seed, uint64_t index);

}  // namespace tapcut
