#pragma once

#include "core/edit/job.h"
#include "core/segment/segmenter.h"

namespace tapcut {

/// Answers the jobs of one image, on one thread at a time.
class JobRunner {
public:
    /// What is wanted beside the masks. None of it changes them.
    struct Extras {
        Request::Map map = Request::Map::None;
        bool energy = false;
        Cancel cancel;
        std::function<void(Answer)> onPreview;
    };

    explicit JobRunner(std::shared_ptr<const Image> image) : image_(std::move(image)) {}

    /// After a cancellation the answer is worthless.
    Answer run(const Job& job, const Extras& extras);

private:
    Answer answerObject(const Job& job, Request request, const Extras& extras);

    std::shared_ptr<const Image> image_;
    std::shared_ptr<const Model> model_;
    std::optional<Segmenter> segmenter_;
};

/// The parts of a segmentation that an answer passes on.
Answer answerWith(const Job& job, const Segmentation& found);

}  // namespace tapcut
