// Prompts and a model to a mask and a probability map, for one object in one image.
#pragma once

#include <functional>
#include <memory>

#include "core/infer/marginals.h"
#include "core/segment/confine.h"
#include "core/segment/request.h"
#include "core/segment/steps.h"

namespace tapcut {

/// After a cancellation its parts may be missing.
struct Segmentation {
    RunMask mask;
    ProbabilityMap map;
    Summary summary;
    float temperature = 1;
    std::optional<BinaryEnergy> energy;  ///< Over the whole image. A cut's mask is its minimum.
    bool makeshift = false;              ///< The pretrained network has yet to take its closer look.
};

/// Puts the steps in order. It keeps the prediction, edge weights, flow and marginals from one call to the
/// next, but only a draft's mask depends on them.
class Segmenter {
public:
    /// Hears a result that is soon to be bettered: a makeshift one, or a large image's at a reduced size.
    using Preview = std::function<void(const Segmentation&)>;

    Segmenter(std::shared_ptr<const Image> image, std::shared_ptr<const Model> model);

    Segmentation segment(const Prompts& prompts, const Request& request,
                         const Correction* correction = nullptr, const Preview& preview = {});

    /// Starts from a mask of the whole image at another size, in place of the prediction.
    Segmentation enlarge(const cv::Mat1b& coarse, const Marks& marks, const Request& request,
                         const Correction* correction = nullptr);

private:
    struct Call {
        const Prompts& prompts;
        const Recipe& recipe;
        const Request& request;
        const Correction* correction;
    };

    /// Each makes first_. The second does so from the last one's biases, and returns false if it cannot.
    void begin(const Call& call, Request::CloseUps closeUps);
    bool redraft(const Call& call);
    Segmentation complete(const Call& call, const Preview& preview);
    Level atFullSize(const Call& call, const cv::Mat1b& labels, cv::Rect frame) const;
    /// The labels of a named marginal method, whose map goes into the result.
    cv::Mat1b likelierLabels(const Call& call, const Level& level, Segmentation& result);
    /// Adds the map and the energy that go with the result's mask, if they are wanted.
    void explain(const Call& call, Level& level, Segmentation& result);

    std::shared_ptr<const Image> image_;
    std::shared_ptr<const Model> model_;
    GridCut cut_;
    MarginalSolver marginals_;

    Prediction prediction_;
    std::optional<Level> first_;
    const Recipe* recipe_ = nullptr;  ///< What first_ was made from, as are the prompts and the request.
    Prompts prompts_;
    Request asked_;
    Plane<float> firstBias_;  ///< Its bias before a cut or a correction changed it.
    bool biasServesDrafts_ = false;
};

}  // namespace tapcut
