// Which parts of an image the network is shown.
#pragma once

#include "core/features/pretrained/sam.h"

namespace tapcut {

/// All of the image. It is encoded once, before any prompt, and serves every object.
Sight overviewOf(cv::Size image);

/// An object with its surroundings. The frames lie on a coarse lattice, so that a correction seldom needs
/// another, and neighbours share one. It is the overview where that shows the object as well.
Sight closeUpOf(cv::Rect object, cv::Size image);

}  // namespace tapcut
