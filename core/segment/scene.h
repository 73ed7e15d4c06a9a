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

/// Planes of classes may be smaller than the image in a preview, and planes of probability always may.
struct Labelling {
    cv::Mat1b labels;
    std::map<uint8_t, cv::Mat1f> probability;  ///< If asked for.
    Summary summary;
    float temperature = 1;
    std::optional<Energy> energy;
};

/// Whether any mark is of a class beyond object and background.
bool hasFurtherClasses(const cv::Mat1b& marks);

/// A class's cost is minus the bias that it gets as the object against all the others' marks. `rough`, if
/// not empty, holds classes to start from.
Scene buildScene(const Pyramid& pyramid, const std::shared_ptr<const Model>& model, const cv::Mat1b& marks,
                 const cv::Mat1b& rough = {});

/// Solves the energy and, unless this is a preview, finishes each class's boundary at full size.
Labelling solveScene(Scene scene, const std::shared_ptr<const Pyramid>& pyramid,
                     const std::shared_ptr<const Model>& model, const cv::Mat1b& marks,
                     const Request& request);

}  // namespace tapcut
