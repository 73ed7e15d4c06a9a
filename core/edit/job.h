// What an Editor asks of the solvers, and what it gets back. A job holds all that it needs, so it can run on
// any thread, at any time, and give the same masks.
#pragma once

#include <algorithm>

#include "core/annotate/annotation.h"
#include "core/infer/energy.h"
#include "core/segment/model.h"
#include "core/segment/request.h"

namespace tapcut {

/// Undo steps and jobs share the objects that they have in common.
using Objects = std::vector<std::shared_ptr<const AnnotatedObject>>;

/// Null if there is none.
inline const AnnotatedObject* objectWithId(const Objects& objects, int id) {
    const auto found = std::ranges::find(objects, id, &AnnotatedObject::id);
    return found == objects.end() ? nullptr : found->get();
}

struct SolveSettings {
    std::shared_ptr<const Model> model;
    Request request;  ///< Its solver and its temperature.
};

struct Job {
    enum class Kind {
        Newest,   ///< Answer the target's newest prompt, as far as the rules let that reach.
        Afresh,   ///< Answer all of its prompts at once; in a scene, all classes' prompts.
        Explain,  ///< Only find the map that goes with its mask.
    };

    Kind kind = Kind::Newest;
    int serial = 0;
    int gesture = 0;  ///< The same for all the drafts of one gesture.
    int target = 0;
    bool accepted = false;   ///< The person had left the target, or it came from a file.
    bool corrected = false;  ///< An earlier stroke was a correction.
    bool draft = false;      ///< The gesture is still in progress.
    cv::Size size;
    Objects objects;  ///< With their prompts as they then were, and their masks from all earlier jobs.
    Classes classes;
    SolveSettings settings;

    const AnnotatedObject& object() const { return *objectWithId(objects, target); }
};

/// Why a provisional answer is not the model's own.
enum class Makeshift {
    No,
    StandIn,   ///< The image is not encoded yet, and the classic model has answered all waiting jobs.
    Overview,  ///< The pretrained network has yet to take its closer look.
};

struct Answer {
    int serial = 0;
    int gesture = 0;
    bool provisional = false;  ///< A draft, or a large image's preview: to be shown, and never stored.
    Makeshift makeshift = Makeshift::No;
    bool corrected = false;
    std::map<int, RunMask> masks;        ///< By id.
    std::map<int, ProbabilityMap> maps;  ///< By id; a scene's background may be under 0.
    bool covered = false;                ///< Protected objects hold most of what was found.
    Summary summary;
    float temperature = 1;
    std::optional<Energy> energy;
};

inline Answer emptyAnswer(const Job& job) {
    return {.serial = job.serial, .gesture = job.gesture, .provisional = job.draft};
}

}  // namespace tapcut
