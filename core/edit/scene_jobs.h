#pragma once

#include "core/edit/job.h"
#include "core/segment/segmenter.h"

namespace tapcut {

/// Answers a job whose target is a class of the scene. `onPreview` may be null.
Answer answerScene(const Job& job, const Image& image, Segmenter& segmenter, const Request& request,
                   const std::function<void(Answer)>& onPreview);

}  // namespace tapcut
