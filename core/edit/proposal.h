#pragma once

#include "core/edit/job.h"

namespace tapcut {

/// What an automatic model makes of an image, with a measure of its doubt: a scene, or else an object for
/// each connected part.
Annotation propose(const cv::Mat3b& pixels, const std::shared_ptr<const Model>& model, bool asScene);

}  // namespace tapcut
