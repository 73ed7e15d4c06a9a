// Boosted trees, trained by XGBoost.
#pragma once

#include <functional>

#include "core/base/cancel.h"
#include "core/segment/predictors/forest.h"

namespace tapcut {

struct LabelledRows {
    cv::Mat1f features;  ///< A row per pixel.
    std::vector<float> labels;
    std::vector<float> importance;

    void append(const LabelledRows& other);
};

/// Uses one thread, so that the trees do not depend on the machine. `onRound` hears the share that is done.
Forest boost(const LabelledRows& rows, int classes, int rounds, Cancel cancel,
             const std::function<void(double)>& onRound);

/// The importance-weighted mean of minus the log probability of the true class.
double logLoss(const Forest& forest, const LabelledRows& rows);

}  // namespace tapcut
