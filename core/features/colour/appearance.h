#pragma once

#include "core/features/cues.h"

namespace tapcut {

/// The view's colours and texture, in units of 8-bit grey levels.
struct Appearance {
    static constexpr size_t kStoredBytesPerPixel = 8 * sizeof(float);

    explicit Appearance(Cues& cues);

    Planes colour;    ///< Brightness, red against green, and yellow against blue.
    Planes smooth;    ///< The same blurred, and then how busy the texture is.
    cv::Mat1f edges;  ///< The squared colour gradient.
};

/// The strength of edges and of texture, so that a network can tell how far to trust other features.
Planes imageCues(Cues& cues);

}  // namespace tapcut
