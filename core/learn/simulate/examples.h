// What the learner and the evaluator work from.
#pragma once

#include <memory>
#include <string>

#include "core/annotate/labelled_image.h"
#include "core/base/random.h"
#include "core/features/view.h"
#include "core/learn/simulate/simulate.h"

namespace tapcut {

/// Each object as a truth, or the largest few of very many.
std::vector<cv::Mat1b> truthsOf(const LabelledImage& image);

/// One object with its prompts.
struct Example {
    std::shared_ptr<const Image> image;
    cv::Mat1b truth;
    Prompts prompts;
    int source = 0;  ///< Examples of one image share this, so that they are held out together.
    Gesture gesture = Gesture::Box;
    bool rough = false;  ///< As its image is.
    RunMask previous;    ///< The mask that its newest mark amends.
};

/// The same prompts, with the marks of every class counting as the object's.
Prompts anyClassAsObject(const Prompts& prompts);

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
cv::Mat1b truthIn(const View& view, const Example& example);

/// Those whose outlines can teach where an edge lies; all of them if none can.
std::vector<Example> withExactOutlines(std::vector<Example> examples);

}  // namespace tapcut
