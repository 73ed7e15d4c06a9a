// GrabCut's colour model (Rother, Kolmogorov and Blake, 2004), over BGR values from 0 to 255.
#pragma once

#include <array>

#include "core/features/cues.h"

namespace tapcut {

struct Gaussian {
    float logScale;  ///< The log of the component's weight times its peak density.
    std::array<float, 3> mean;
    std::array<float, 6> whitening;  ///< The lower triangle, by rows, of L with L'L = covariance^-1 / 2.
};

using Mixture = std::vector<Gaussian>;

/// Up to five full-covariance components. With no samples, one that covers all colours.
Mixture fitMixture(const cv::Mat3b& image, const cv::Mat1b& samples);

/// The log density of every pixel under `object`, less that under `background`.
cv::Mat1f mixtureLogRatio(const cv::Mat3b& image, const Mixture& object, const Mixture& background);

/// That ratio for mixtures fitted to the estimate's two sides, or at first to the prompts' samples.
Planes mixtureCue(Cues& cues);

}  // namespace tapcut
