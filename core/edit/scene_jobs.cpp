#include "core/edit/scene_jobs.h"

#include "core/base/mat_view.h"
#include "core/edit/job_runner.h"
#include "core/edit/rules.h"
#include "core/segment/automatic.h"

namespace tapcut {
namespace {

/// The scene's classes, by their labels in its energy.
class SceneLayers {
public:
    SceneLayers(const Job& job, const Image& image)
        : job_(job),
          image_(image),
          automatic_(sceneIsAutomatic(job.objects, job.classes, *job.settings.model)) {
        for (const auto& object : job.objects) {
            if (object->inScene && object->classId != kIgnoredClass) layers_[labelOf(*object)] = object.get();
        }
    }

    const std::map<uint8_t, const AnnotatedObject*>& all() const { return layers_; }
    bool automatic() const { return automatic_; }

    uint8_t labelOf(const AnnotatedObject& object) const {
        if (object.classId == kBackgroundClass) return kBackground;
        const auto own = std::ranges::find(job_.classes, object.classId, &ObjectClass::id);
        const auto place = static_cast<size_t>(own - job_.classes.begin()) + 1;
        if (!automatic_) return place;
        const std::vector<std::string>& names = job_.settings.model->automatic->classes;
        return place < names.size() && names[place] == own->name
                   ? place
                   : std::find(names.begin() + 1, names.end(), own->name) - names.begin();
    }

    /// The union of what `part` gives for each class but the target's.
    template <class Part>
    RunMask ofOthers(Part part) const {
        std::vector<RunMask> masks;
        for (const auto& [label, object] : layers_) {
            if (object->id != job_.target) masks.push_back(part(*object));
        }
        return unionOf(masks);
    }

    cv::Mat1b plane(Marks Ink::*kind) const {
        cv::Mat1b labels(job_.size, kUnmarked);
        for (const auto& [label, object] : layers_)
            (object->prompts.ink(job_.size).*kind).object.paint(labels, label);
        return labels;
    }

    Scene build(const cv::Mat1b& marks, Cancel cancel) const {
        const Model& model = *job_.settings.model;
        return automatic_ ? automaticScene(image_, *model.automatic, marks)
                          : buildScene(image_, model, marks, cancel);
    }

    /// Shares out pixels that the target gives up, each to the nearest other class, by label.
    std::map<int, RunMask> heirsOf(const RunMask& pixels) const {
        if (pixels.empty()) return {};
        const cv::Rect frame = grown(pixels.bounds(), 1) & image_.bounds();
        cv::Mat1b labels(frame.size(), kBackground);
        for (const auto& [label, object] : layers_) object->mask.paint(labels, label, frame.tl());
        job_.object().mask.paint(labels, kUnmarked, frame.tl());
        cv::Mat1b heirs(frame.size(), kBackground);
        cv::Mat1f nearest(frame.size(), HUGE_VALF);
        for (const auto& [label, mask] : masksByValue(labels, kUnmarked)) {
            const cv::Mat1f distance = distanceTo(labels == label);
            heirs.setTo(label, distance < nearest);
            nearest = cv::min(nearest, distance);
        }
        heirs.setTo(kUnmarked, pixels.pixels(frame) == 0);
        return masksByValue(heirs, kUnmarked, frame.tl());
    }

private:
    const Job& job_;
    const Image& image_;
    bool automatic_;
    std::map<uint8_t, const AnnotatedObject*> layers_;
};

/// The window offers every method for every scene, and third-order TAP exists for two labels only.
Request suited(Request request, const Scene& scene) {
    if (request.map == Request::Map::Live && request.solver.method == Method::Tap3 &&
        scene.classes.size() != 2)
        request.solver.method = Method::Tap2;
    return request;
}

Answer wholeScene(const Job& job, const SceneLayers& layers, Segmenter& segmenter, const Request& request,
                  const std::function<void(Answer)>& onPreview) {
    const cv::Rect whole({}, job.size);
    const Cancel cancel = request.solver.cancel;
    const cv::Mat1b marks = layers.plane(&Ink::marks);
    Scene scene = layers.build(marks, cancel);
    if (cancel.requested()) return {};
    const SceneSolution solution = solveScene(scene, suited(request, scene));
    Answer answer = emptyAnswer(job);
    answer.summary = solution.summary;
    answer.temperature = solution.temperature;
    for (const auto& [label, plane] : solution.probability)
        answer.maps[layers.all().contains(label) ? layers.all().at(label)->id : 0] = {whole, plane};
    if (job.draft || (onPreview && solution.labels.size() != job.size)) {
        Answer preview = answer;
        preview.provisional = true;
        for (const auto& [label, object] : layers.all())
            preview.masks[object->id] = maskOver(solution.labels == label, whole);
        if (job.draft) return preview;
        onPreview(std::move(preview));
    }
    cv::Mat1b labels = enlargeScene(solution.labels, scene.classes, segmenter, marks, cancel);
    for (const auto& [label, object] : layers.all())
        object->prompts.ink(job.size).imposedOn({}).paint(labels, label);
    std::map<int, RunMask> masks = masksByValue(labels, kUnmarked);
    for (const auto& [label, object] : layers.all()) answer.masks[object->id] = masks[label];
    if (request.energy) answer.energy = std::move(scene.energy);
    return answer;
}

/// Gives the target this mask. What it gains comes from the other classes, and what it loses goes to them.
Answer withNeighbours(const Job& job, const SceneLayers& layers, const Segmentation& found) {
    Answer answer = answerWith(job, found);
    std::map<int, RunMask> heirs = layers.heirsOf(job.object().mask.without(found.mask));
    for (const auto& [label, object] : layers.all()) {
        if (object->id != job.target)
            answer.masks[object->id] = object->mask.without(found.mask).united(heirs[label]);
    }
    return answer;
}

/// The target's own prompts, against the other classes' marks.
Prompts againstTheRest(const Job& job, const SceneLayers& layers) {
    Prompts prompts = job.object().prompts;
    prompts.add(Marks{{}, layers.ofOthers([&](const AnnotatedObject& other) {
                          return other.prompts.ink(job.size).marks.object;
                      })});
    return prompts;
}

/// A class's border with the background moves, and its borders with other classes stay.
Answer snapped(const Job& job, const SceneLayers& layers, Segmenter& segmenter, const Request& request) {
    const AnnotatedObject& object = job.object();
    Segmentation found = segmenter.segment(againstTheRest(job, layers), request);
    found.mask = object.prompts.ink(job.size).imposedOn(
        found.mask.without(layers.ofOthers([&](const AnnotatedObject& other) {
            return other.classId == kBackgroundClass ? other.prompts.ink(job.size).imposedOn({}) : other.mask;
        })));
    for (const auto& [label, share] : layers.heirsOf(object.mask.without(found.mask))) {
        if (label != kBackground) found.mask = found.mask.united(share);
    }
    return withNeighbours(job, layers, found);
}

Answer correctedClass(const Job& job, const SceneLayers& layers, Segmenter& segmenter, const Request& request,
                      const std::function<void(Answer)>& onPreview) {
    const AnnotatedObject& object = job.object();
    const Marks wish = job.kind == Job::Kind::Explain ? Marks() : wishOf(object.prompts, job.size);
    const RunMask own = object.prompts.ink(job.size).imposedOn({});
    // The background is what the classes leave, whether or not it has been painted.
    const RunMask before =
        object.classId != kBackgroundClass
            ? object.mask
            : RunMask(cv::Rect({}, job.size)).without(layers.ofOthers(std::mem_fn(&AnnotatedObject::mask)));
    const Correction correction{before, wish.object, wish.background,
                                layers.ofOthers([&](const AnnotatedObject& other) {
                                    return other.prompts.ink(job.size).imposedOn({});
                                }),
                                own};
    const auto answerOf = [&](Segmentation found) {
        found.mask = found.mask.united(wish.object.within(own));
        return withNeighbours(job, layers, found);
    };
    Prompts prompts = againstTheRest(job, layers);
    // From its marks alone, a class would flood what the person has let stand beside it.
    if (job.accepted && !before.empty()) prompts.add(RoughMask{before});
    if (layers.automatic()) {
        const Scene scene = layers.build(layers.plane(&Ink::marks), request.solver.cancel);
        const cv::Mat1b labels = solveScene(scene, {.solver = {.cancel = request.solver.cancel}}).labels;
        return answerOf(segmenter.enlarge(labels == layers.labelOf(object), prompts.ink(job.size).marks,
                                          request, &correction));
    }
    const auto preview = [&](const Segmentation& found) {
        Answer answer = answerOf(found);
        answer.provisional = true;
        onPreview(std::move(answer));
    };
    return answerOf(
        segmenter.segment(prompts, request, &correction, onPreview ? Segmenter::Preview(preview) : nullptr));
}

}  // namespace

Answer answerScene(const Job& job, const Image& image, Segmenter& segmenter, const Request& request,
                   const std::function<void(Answer)>& onPreview) {
    const SceneLayers layers(job, image);
    if (job.kind == Job::Kind::Newest && isRegion(job.object().prompts.back()))
        return snapped(job, layers, segmenter, request);
    return scopeOf(job) == Scope::All ? wholeScene(job, layers, segmenter, request, onPreview)
                                      : correctedClass(job, layers, segmenter, request, onPreview);
}

}  // namespace tapcut
