#include "core/edit/edit_state.h"

#include "core/edit/rules.h"

namespace tapcut {
namespace {

AnnotatedObject& replaced(std::shared_ptr<const AnnotatedObject>& slot) {
    const auto copy = std::make_shared<AnnotatedObject>(*slot);
    slot = copy;
    return *copy;
}

void setMasks(Objects& objects, const std::map<int, RunMask>& masks) {
    for (auto& slot : objects) {
        if (const auto mask = masks.find(slot->id); mask != masks.end()) replaced(slot).mask = mask->second;
    }
}

/// The scene's classes are solved together.
bool concerns(const Job& job, const AnnotatedObject& object) {
    return job.target == object.id || (object.inScene && job.object().inScene);
}

}  // namespace

EditState::EditState(const Annotation& annotation, const SolveSettings& settings, int& serials)
    : size(annotation.size),
      classes(annotation.classes),
      done(annotation.done),
      doubt(annotation.doubt),
      record(annotation.record) {
    if (classes.empty()) classes.push_back(newClass("object", {}));
    currentClass = classes.front().id;
    std::vector<AnnotatedObject> numbered = annotation.objects;
    nextId = numberObjects(numbered);
    for (AnnotatedObject& object : numbered) {
        object.answered.reset();
        sceneMode = object.inScene;
        objects.push_back(std::make_shared<const AnnotatedObject>(std::move(object)));
    }
    makingScene = std::ranges::none_of(objects, &AnnotatedObject::inScene);
    resume(annotation, settings, serials);
}

/// Makes the jobs again that were waiting when the annotation was saved.
void EditState::resume(const Annotation& annotation, const SolveSettings& settings, int& serials) {
    const bool wholeScene = std::ranges::all_of(
        annotation.objects, [](const AnnotatedObject& one) { return !one.inScene || one.answered == 0U; });
    for (size_t index = 0; index < objects.size(); ++index) {
        const AnnotatedObject& stored = annotation.objects[index];
        const int id = objects[index]->id;
        const auto add = [&](Job::Kind kind) {
            Job job = jobFor(id, kind, settings);
            job.serial = ++serials;
            enqueue(std::move(job));
            dropSupersededJobs();
        };
        if (stored.answered == 0U && (wholeScene || !stored.inScene)) {
            add(Job::Kind::Afresh);
            continue;
        }
        for (size_t next = stored.answered.value_or(stored.prompts.size()); next < stored.prompts.size();
             ++next) {
            editable(id).prompts = stored.prompts.first(next + 1);
            add(isRegion(stored.prompts[next]) && !stored.inScene ? Job::Kind::Afresh : Job::Kind::Newest);
        }
    }
}

Annotation EditState::annotation() const {
    Annotation result{.size = size, .classes = classes, .done = done, .doubt = doubt, .record = record};
    for (const auto& object : objects) {
        std::optional<size_t>& answered = result.objects.emplace_back(*object).answered;
        for (const Job& job : waiting) {
            const bool afresh =
                job.kind == Job::Kind::Afresh || (object->inScene && concerns(job, *object) &&
                                                  scopeOf(job) == Scope::All && !needsNoSolver(job));
            if (afresh && concerns(job, *object)) answered = 0;
            if (job.target == object->id && !answered) answered = job.object().prompts.size() - 1;
        }
    }
    return result;
}

AnnotatedObject& EditState::editable(int id) {
    return replaced(*std::ranges::find(objects, id, &AnnotatedObject::id));
}

AnnotatedObject& EditState::addObject(const std::string& classId, bool inScene) {
    const auto object = std::make_shared<AnnotatedObject>(
        AnnotatedObject{.classId = classId, .inScene = inScene, .id = nextId++});
    objects.push_back(object);
    return *object;
}

const AnnotatedObject* EditState::sceneLayer(const std::string& classId) const {
    const auto found = std::ranges::find_if(
        objects, [&](const auto& one) { return one->inScene && one->classId == classId; });
    return found == objects.end() ? nullptr : found->get();
}

void EditState::joinIntoScene() {
    const std::vector<AnnotatedObject> scene = joinedIntoScene(annotation().objects);
    objects.clear();
    for (const AnnotatedObject& layer : scene)
        objects.push_back(std::make_shared<const AnnotatedObject>(layer));
    makingScene = objects.empty();
}

void EditState::removeObjects(const std::function<bool(const AnnotatedObject&)>& doomed) {
    if (std::erase_if(objects, [&](const auto& one) { return doomed(*one); }) == 0) return;
    doubt.reset();
    // An earlier job on a deleted object stays, because the masks of later ones may depend on it.
    const auto pointless = [&](const Job& job) {
        return std::ranges::none_of(objects, [&](const auto& one) { return concerns(job, *one); });
    };
    while (!waiting.empty() && pointless(waiting.back())) waiting.pop_back();
    if (objectWithId(objects, current) == nullptr) current = making = 0;
    if (std::ranges::none_of(objects, &AnnotatedObject::inScene)) makingScene = true;
}

Job EditState::jobFor(int id, Job::Kind kind, const SolveSettings& settings) const {
    return {.kind = kind,
            .target = id,
            .accepted = objectWithId(objects, id)->inScene ? !makingScene : id != making,
            .size = size,
            .objects = objects,
            .classes = classes,
            .settings = settings};
}

void EditState::enqueue(Job job) {
    waiting.push_back(std::move(job));
    settleLiteralJobs();
}

void EditState::dropSupersededJobs() {
    if (waiting.empty() || needsNoSolver(waiting.back())) return;
    // For an object, whether a newest prompt changes all depends on the masks still to come.
    const bool all = waiting.back().object().inScene ? scopeOf(waiting.back()) == Scope::All
                                                     : waiting.back().kind == Job::Kind::Afresh;
    const auto superseded = [&](const Job& earlier) {
        const AnnotatedObject& object = waiting.back().object();
        // An accepted object keeps what lies beneath others, and earlier prompts have a say in that.
        return concerns(earlier, object) &&
               (object.inScene || !waiting.back().accepted ||
                (earlier.kind == Job::Kind::Afresh && earlier.object().prompts == object.prompts));
    };
    while (all && waiting.size() > 1 && superseded(waiting.end()[-2])) waiting.erase(waiting.end() - 2);
}

void EditState::giveJobsToStandIns() {
    for (Job& job : waiting) {
        if (const std::shared_ptr<const Model> standIn = job.settings.model->standIn)
            job.settings.model = standIn;
    }
}

bool EditState::take(const Answer& answer) {
    if (waiting.empty() || waiting.front().serial != answer.serial) return false;
    settle(0, answer);
    settleLiteralJobs();
    return true;
}

bool EditState::waitsFor(const AnnotatedObject& object) const {
    return std::ranges::any_of(waiting, [&](const Job& job) { return concerns(job, object); });
}

void EditState::settle(size_t index, const Answer& answer) {
    if (waiting[index].kind == Job::Kind::Afresh) corrected.erase(waiting[index].target);
    if (answer.corrected) corrected.insert(waiting[index].target);
    setMasks(objects, answer.masks);
    for (auto later = waiting.erase(waiting.begin() + static_cast<ptrdiff_t>(index)); later != waiting.end();
         ++later)
        setMasks(later->objects, answer.masks);
}

/// A job that needs no solver waits only for earlier jobs on its own object.
void EditState::settleLiteralJobs() {
    for (size_t index = 0; index < waiting.size();) {
        const auto blocks = [&](const Job& earlier) { return concerns(earlier, waiting[index].object()); };
        if (needsNoSolver(waiting[index]) && std::ranges::none_of(std::span(waiting).first(index), blocks)) {
            settle(index, literalAnswer(waiting[index]));
        } else {
            ++index;
        }
    }
}

}  // namespace tapcut
