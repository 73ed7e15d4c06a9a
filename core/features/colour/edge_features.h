// Pairwise features: a number from 0 to 1 for each edge of the 8-connected grid.
//
// A name is a kind, and optionally ".horizontal", ".vertical" or ".diagonal". The kinds are "constant";
// GrabCut's "contrast", exp(-b |c_i - c_j|^2) with b = 1 / (2 mean |c_i - c_j|^2); "sharp-contrast", which
// falls eight times as fast; and the same as "contrast" for Lab's "intensity" and "chroma". Each is divided
// by the edge's length.
#pragma once

#include <opencv2/core.hpp>
#include <string>
#include <vector>

#include "core/base/plane.h"

namespace tapcut {

struct Term {
    std::string feature;
    double weight = 0;

    bool operator==(const Term&) const = default;
};

bool isEdgeFeature(const std::string& name);

/// The weighted sum of the features, as one plane per direction.
std::vector<Plane<float>> edgeWeights(const cv::Mat3b& image, const std::vector<Term>& terms);

}  // namespace tapcut
