#pragma once

#include <functional>
#include <set>

#include "core/edit/job.h"

namespace tapcut {

/// All that one undo step restores: the annotation, the selection, and the jobs that its masks wait for.
struct EditState {
    EditState(const Annotation& annotation, const SolveSettings& settings, int& serials);

    /// With the masks as they stand, and a note of the prompts that they do not answer to yet.
    Annotation annotation() const;

    /// A copy that takes the object's place, so that other states keep theirs.
    AnnotatedObject& editable(int id);
    AnnotatedObject& addObject(const std::string& classId, bool inScene);
    /// Null if the scene lacks the class.
    const AnnotatedObject* sceneLayer(const std::string& classId) const;
    void joinIntoScene();
    void removeObjects(const std::function<bool(const AnnotatedObject&)>& doomed);

    /// A job for the object as it is now.
    Job jobFor(int id, Job::Kind kind, const SolveSettings& settings) const;
    void enqueue(Job job);
    /// Drops the jobs that the newest one makes pointless.
    void dropSupersededJobs();
    void giveJobsToStandIns();
    /// Takes a final answer, if it is to the oldest job.
    bool take(const Answer& answer);
    bool waitsFor(const AnnotatedObject& object) const;

    cv::Size size;
    Objects objects;
    Classes classes;
    bool done = false;
    std::optional<double> doubt;
    std::string record;

    int nextId = 1;
    int current = 0;  ///< The open object, which is never a class of the scene; or 0.
    std::string currentClass;
    bool sceneMode = false;
    int making = 0;  ///< The one object that has never been left, or 0. All others count as accepted.
    bool makingScene = false;
    std::set<int> corrected;
    std::vector<Job> waiting;  ///< Oldest first.

private:
    void resume(const Annotation& annotation, const SolveSettings& settings, int& serials);
    void settle(size_t index, const Answer& answer);
    void settleLiteralJobs();
};

}  // namespace tapcut
