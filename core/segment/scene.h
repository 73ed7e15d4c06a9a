// Several classes in one image, all competing for every pixel.
#pragma once

#include "core/infer/solve.h"
#include "core/segment/segmenter.h"

namespace tapcut {

struct Scene {
    std::vector<uint8_t> classes;  ///< The class of each of the energy's labels, ascending.
    Energy energy;                 ///< Over the whole image, at a reduced size if that is large.
    float temperature = 1;
};

/// At the energy's size.
struct SceneSolution {
    cv::Mat1b labels;                          ///< Classes.
    std::map<uint8_t, cv::Mat1f> probability;  ///< If asked for.
    Summary summary;
    float temperature = 1;
};

/// A class's cost is minus the bias that it gets as the object against all the others' marks.
Scene buildScene(const Image& image, const Model& model, const cv::Mat1b& marks, Cancel cancel);

SceneSolution solveScene(const Scene& scene, const Request& request);

/// Finishes each class's boundary at the size of the image, which `marks` has too.
cv::Mat1b enlargeScene(const cv::Mat1b& coarse, const std::vector<uint8_t>& classes, Segmenter& segmenter,
                       const cv::Mat1b& marks, Cancel cancel);

}  // namespace tapcut
