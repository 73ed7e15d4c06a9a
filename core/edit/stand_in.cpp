#include "core/edit/stand_in.h"

namespace tapcut {

Answer StandIn::preview(Editor editor, const JobRunner::Extras& extras) {
    const Job last = *editor.lastJob();
    std::map<int, RunMask> masks;
    const auto ofAll = [&](Answer answer) {
        answer.masks.insert(masks.begin(), masks.end());
        answer.serial = last.serial;
        answer.gesture = last.gesture;
        answer.provisional = true;
        answer.makeshift = Makeshift::StandIn;
        return answer;
    };
    JobRunner::Extras own = extras;
    if (extras.onPreview) own.onPreview = [&](Answer answer) { extras.onPreview(ofAll(std::move(answer))); };
    Answer answer;
    for (std::optional<Job> job; (job = editor.nextJob());) {
        const bool newest = job->serial == last.serial;
        answer = !newest && known_.contains(job->serial)
                     ? known_.at(job->serial)
                     : runner_.run(*job, newest ? own : JobRunner::Extras{.cancel = extras.cancel});
        if (answer.provisional || extras.cancel.requested()) break;
        (known_[job->serial] = answer).maps.clear();
        editor.apply(answer);
        // The editor has also settled any later job that needs no solver.
        for (const auto& [id, mask] : answer.masks) {
            if (const AnnotatedObject* object = objectWithId(editor.objects(), id))
                answer.masks[id] = masks[id] = object->mask;
        }
    }
    return ofAll(std::move(answer));
}

}  // namespace tapcut
