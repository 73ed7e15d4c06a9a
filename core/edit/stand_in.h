#pragma once

#include "core/edit/editor.h"

namespace tapcut {

/// Previews all of an editor's waiting jobs with the classic model, while the image is being encoded. For one
/// thread at a time.
class StandIn {
public:
    explicit StandIn(std::shared_ptr<const Image> image) : runner_(std::move(image)) {}

    /// `editor` comes from Editor::withStandIns. The answer is provisional.
    Answer preview(Editor editor, const JobRunner::Extras& extras);

private:
    JobRunner runner_;
    std::map<int, Answer> known_;  ///< By serial, so that each new job costs one solve.
};

}  // namespace tapcut
