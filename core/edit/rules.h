// The editor's rules: how far a prompt reaches, who owns a pixel, and whose prompt a region is.
#pragma once

#include "core/edit/job.h"
#include "core/segment/confine.h"

namespace tapcut {

/// How much of its object, or of the scene, a job may change.
enum class Scope {
    All,
    OneWay,     ///< Anywhere, but a mark of the object only adds, and one of the background only removes.
    Connected,  ///< A correction: only pixels that are connected to the newest stroke, and one way.
};

Scope scopeOf(const Job& job);

/// What the other visible objects mean for the job's own. They keep their pixels, unless it was begun inside
/// one of them. It then lies on top of that host, and inside it as long as it has only marks there.
struct Surroundings {
    RunMask barred;   ///< What it may not gain. Its own marks are never among these.
    RunMask covered;  ///< What it has beneath other objects, and keeps because nobody would see it go.
    RunMask rim;      ///< The host's, which shows the solver what the background looks like.
};

Surroundings surroundingsOf(const Job& job);

/// The pixels of the visible objects that lie on top of the scene.
RunMask coveringPixels(const Job& job);

/// Where the newest prompt wants the object's mask to grow, and where to shrink.
Marks wishOf(const Prompts& prompts, cv::Size image);

/// For a job on an object whose scope is not All.
Correction correctionOf(const Job& job, Scope scope, const RunMask& barred);

/// Whether a new box or polygon is drawn round this object again, rather than round another.
bool isDrawnRound(const AnnotatedObject& object, const Prompt& region, cv::Size image);

/// Whether the model's automatic recipe knows all the classes of the scene, and so takes part in it.
bool sceneIsAutomatic(const Objects& objects, const Classes& classes, const Model& model);

/// Whether literalAnswer is the right answer: for the pixel brush, and for erasing what only that has drawn.
bool needsNoSolver(const Job& job);

/// The masks after a job's newest stroke is taken for exactly the pixels that it covers, with no solver.
Answer literalAnswer(const Job& job);

}  // namespace tapcut
