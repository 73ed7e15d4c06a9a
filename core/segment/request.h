// What a caller wants of a solve, and the maps that it gets.
#pragma once

#include <optional>

#include "core/image/resample.h"
#include "core/infer/solver_options.h"

namespace tapcut {

/// For a map that is only looked at: the tolerance is finer than its colours can show.
inline const SolverOptions kLiveOptions{.iterations = 300, .tolerance = 4e-3F};

struct Request {
    enum class Map {
        None,
        Live,  ///< To look at: of a large image at a reduced size, and with kLiveOptions.
        Exact,
    };

    /// When it may look closer than at the whole image. For the pretrained network that takes a new encoding.
    enum class CloseUps { Always, IfAtHand, Never };

    SolverOptions solver;              ///< Its temperature is ignored.
    std::optional<float> temperature;  ///< By default the recipe's, times the factor.
    float temperatureFactor = 1;
    Map map = Map::None;
    bool energy = false;
    /// Trades detail for time while a gesture is in progress: a large image is not finished at full size, and
    /// GrabCut keeps its colour mixtures. The pretrained network takes no new close-up.
    bool draft = false;
    CloseUps closeUps = CloseUps::Always;
    RunMask previous;  ///< The mask that the newest mark is to amend; empty to start afresh.

    /// `live` relaxes them for a result that is only looked at.
    SolverOptions options(float usualTemperature, bool live) const {
        SolverOptions result = solver;
        result.temperature = temperature.value_or(usualTemperature * temperatureFactor);
        if (live) result.iterations = kLiveOptions.iterations;
        if (live) result.tolerance = kLiveOptions.tolerance;
        return result;
    }
};

/// The plane covers `frame`, perhaps at another size. Outside the frame the probability is 0.
struct ProbabilityMap {
    cv::Rect frame;
    cv::Mat1f plane;

    bool empty() const { return plane.empty(); }
    /// At the image's own size. It may share the plane's memory.
    cv::Mat1f over(cv::Rect part) const {
        if (!empty() && plane.size() != frame.size()) return reframe(plane, frame, part, part.size(), 0);
        if (!empty() && part == frame) return plane;
        cv::Mat1f result(part.size(), 0.0F);
        if (const cv::Rect both = part & frame; !both.empty())
            plane(both - frame.tl()).copyTo(result(both - part.tl()));
        return result;
    }
};

}  // namespace tapcut
