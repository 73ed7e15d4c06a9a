// Prompts and a model to a mask and a probability map, for one object in one image.
#pragma once

#include <memory>

#include "core/features/cues.h"
#include "core/infer/grid_cut.h"
#include "core/infer/marginals.h"
#include "core/segment/correction.h"
#include "core/segment/model.h"

namespace tapcut {

/// For a map that is only looked at: the tolerance is finer than its colours can show.
inline const SolverOptions kLiveOptions{.iterations = 300, .tolerance = 4e-3F};

struct Request {
    SolverOptions solver;              ///< Its temperature is ignored.
    std::optional<float> temperature;  ///< By default the model's.
    bool probability = false;

    /// Trades detail for time while a stroke is in progress: a large image is not finished at full size,
    /// and GrabCut keeps its colour mixtures.
    bool preview = false;

    /// The result before the newest stroke, and that stroke's marks alone; see confineToStroke. With no
    /// stroke, the baseline is merely finished again.
    std::shared_ptr<const Baseline> baseline;
    cv::Mat1b stroke;

    /// The baseline is a coarser result of this same model, so even one without networks starts from it.
    bool enlargesBaseline = false;
};

/// The planes cover `frame`, at a reduced size in a preview. Outside the frame there is no object.
struct Segmentation {
    cv::Size imageSize;
    cv::Rect frame;
    cv::Mat1b mask;  ///< 0 and 255.
    cv::Mat1f probability;
    Summary summary;
    float temperature = 1;
    std::shared_ptr<const Baseline> baseline;

    cv::Mat1b wholeMask() const;
    cv::Mat1f wholeProbability() const;
};

/// Keeps edge weights, flow and marginals from one update to the next. The mask does not depend on them.
class Segmenter {
public:
    Segmenter(std::shared_ptr<const Pyramid> pyramid, std::shared_ptr<const Model> model);

    /// If cancelled, the summary says so and the planes may be empty.
    Segmentation update(const Prompts& prompts, const Request& request);

    /// As a person would have got there: the region or the scribbles first, and then what corrects them.
    Segmentation segment(const Prompts& prompts, const Request& request);

    /// The last update's energy, over the whole image.
    BinaryEnergy wholeEnergy() const;

private:
    Estimate coarseEstimate(const Prompts& prompts, const Recipe& recipe, Cancel cancel);
    std::pair<View, Estimate> firstFineStep(const Prompts& prompts, const Recipe& recipe,
                                            const Request& request, Segmentation& result);
    void buildEnergy(const View& view, const Estimate& estimate, const Recipe& recipe);
    /// Leaves only a band about the boundary of a coarser cut open.
    void pinOutsideBand(const Estimate& coarser, const Recipe& recipe);
    Plane<uint8_t> cutEnergy(const View& view, const Recipe& recipe);
    void finish(const View& view, const Recipe& recipe, const Request& request, Segmentation& result);

    std::shared_ptr<const Pyramid> pyramid_;
    std::shared_ptr<const Model> model_;
    GridCut coarseCut_;
    GridCut cut_;
    MarginalSolver marginals_;

    BinaryEnergy energy_;
    cv::Rect frame_;                  ///< What energy_ covers.
    const Recipe* recipe_ = nullptr;  ///< What its weights were made from.
    cv::Mat1f reusableBias_;          ///< Its bias without the marks, if a preview may keep that.
};

/// The frame and the size of the first energy that is cut. It is the whole image unless that is large.
View firstFineView(const Pyramid& pyramid, const Prompts& prompts, const Recipe& recipe,
                   const Estimate& estimate, cv::Rect alsoCover = {});

/// The size of a frame's first energy: its own, unless it is large.
cv::Size previewSize(cv::Size frame);

/// A baseline for correcting a mask, of 0 and 255 over `frame`, that came from somewhere else.
std::shared_ptr<const Baseline> baselineOfMask(const cv::Mat1b& mask, cv::Rect frame);

}  // namespace tapcut
