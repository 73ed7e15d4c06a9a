#include "core/edit/job_runner.h"

#include "core/edit/rules.h"
#include "core/edit/scene_jobs.h"

namespace tapcut {

Answer answerWith(const Job& job, const Segmentation& found) {
    Answer answer = emptyAnswer(job);
    answer.masks[job.target] = found.mask;
    if (!found.map.empty()) answer.maps[job.target] = found.map;
    answer.summary = found.summary;
    answer.temperature = found.temperature;
    if (found.makeshift) answer.makeshift = Makeshift::Overview;
    if (found.energy) answer.energy = toEnergy(*found.energy);
    return answer;
}

Answer JobRunner::run(const Job& job, const Extras& extras) {
    if (model_ != job.settings.model) segmenter_.emplace(image_, model_ = job.settings.model);
    Request request = job.settings.request;
    request.solver.cancel = extras.cancel;
    request.map = extras.map;
    request.energy = extras.energy;
    request.draft = job.draft;
    if (!job.object().inScene) return answerObject(job, request, extras);
    request.closeUps = Request::CloseUps::Never;  // A class is seldom in one place.
    Answer answer = answerScene(job, *image_, *segmenter_, request, extras.onPreview);
    if (job.kind == Job::Kind::Newest) {
        const RunMask painted = wishOf(job.object().prompts, job.size).object;
        answer.covered = 2 * painted.within(coveringPixels(job)).area() > painted.area();
    }
    return answer;
}

Answer JobRunner::answerObject(const Job& job, Request request, const Extras& extras) {
    const AnnotatedObject& object = job.object();

    const Ink ink = object.prompts.ink(job.size);
    const Surroundings others = surroundingsOf(job);
    const RunMask& barred = others.barred;
    Prompts prompts = object.prompts;
    if (!others.rim.empty()) prompts.add(Marks{{}, others.rim});
    std::optional<Correction> correction;
    const Scope scope = scopeOf(job);
    if (scope != Scope::All) correction = correctionOf(job, scope, barred);
    if (scope != Scope::All) request.previous = object.mask;
    const auto answerOf = [&](const Segmentation& found) {
        Answer answer = answerWith(job, found);
        answer.corrected = scope == Scope::Connected;
        RunMask& mask = answer.masks[object.id];
        if (correction) {
            // Older marks that an earlier release let the mask disobey are no part of this correction.
            mask = mask.united(correction->adding.within(ink.marks.object))
                       .without(correction->removing.within(ink.marks.background));
        } else {
            mask = ink.imposedOn(mask.without(barred).united(others.covered));
            answer.covered = 4 * mask.area() < found.mask.area();
        }
        if (const RunMask theirs = barred.without(mask); !theirs.empty() && !found.map.empty())
            answer.maps[object.id].plane.setTo(0, sampled(theirs, found.map.frame, found.map.plane.size()));
        return answer;
    };
    const auto preview = [&](Segmentation found) {
        found.map.plane = found.map.plane.clone();  // The final answer writes to it again.
        Answer answer = answerOf(found);
        answer.provisional = true;
        extras.onPreview(std::move(answer));
    };
    return answerOf(segmenter_->segment(prompts, request, correction ? &*correction : nullptr,
                                        extras.onPreview ? Segmenter::Preview(preview) : nullptr));
}

}  // namespace tapcut
