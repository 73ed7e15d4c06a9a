#include "core/edit/editor.h"

#include <utility>

#include "core/edit/rules.h"

namespace tapcut {
namespace {

constexpr size_t kUndoSteps = 400;

}  // namespace

Editor::Editor(const Annotation& annotation, SolveSettings settings)
    : settings_(std::move(settings)), state_(annotation, settings_, serials_), sketch_(annotation.sketch) {
    selectMainProposal();
}

/// Where a proposal is mostly one object, the first stroke is meant for that.
void Editor::selectMainProposal() {
    if (!isProposal() || sceneMode() || objects().empty()) return;
    const auto areaOf = [](const auto& object) { return object->mask.area(); };
    const std::shared_ptr<const AnnotatedObject> largest = std::ranges::max(objects(), {}, areaOf);
    int64_t total = 0;
    for (const auto& object : objects()) total += areaOf(object);
    if (2 * areaOf(largest) > total) select(largest->id);
}

Annotation Editor::annotation() const {
    Annotation result = state_.annotation();
    result.sketch = sketch_;
    return result;
}

const AnnotatedObject* Editor::current() const {
    return paintsScene() ? state_.sceneLayer(state_.currentClass) : objectWithId(objects(), state_.current);
}

const RunMask& Editor::shownMask(const AnnotatedObject& object) const {
    const auto preview = previews_.find(object.id);
    return preview != previews_.end() ? preview->second : object.mask;
}

bool Editor::showsMakeshift(const AnnotatedObject& object) const {
    return makeshift_ != Makeshift::No && previews_.contains(object.id);
}

/// Turns the waiting jobs into those whose answer is on screen.
void Editor::keepMakeshift() {
    if (makeshift_ == Makeshift::No || previews_.empty() || settled() ||
        state_.waiting.back().serial != makeshiftSerial_)
        return;
    const Makeshift kind = std::exchange(makeshift_, Makeshift::No);
    if (kind == Makeshift::StandIn) state_.giveJobsToStandIns();
    for (Job& job : state_.waiting) {
        if (kind == Makeshift::Overview) job.settings.request.closeUps = Request::CloseUps::Never;
        job.serial = ++serials_;
    }
}

void Editor::changed(bool stored) {
    std::erase_if(previews_, [&](const auto& preview) {
        const AnnotatedObject* object = objectWithId(objects(), preview.first);
        return object == nullptr || !state_.waitsFor(*object);
    });
    onChange(stored);
}

void Editor::beginStep(Edit edit) {
    if (std::exchange(inGesture_, false)) state_.dropSupersededJobs();
    redo_.clear();
    undo_.push_back({edit, state_});
    if (undo_.size() > kUndoSteps) undo_.pop_front();
    ++gesture_;
}

void Editor::accept() {
    if (state_.current == 0) return;
    beginStep(Edit::Accept);
    keepMakeshift();
    state_.current = state_.making = 0;
    changed(false);
}

void Editor::leave() {
    select(0);
    state_.makingScene = std::ranges::none_of(objects(), &AnnotatedObject::inScene);
    selectMainProposal();
}

void Editor::select(int id) {
    endGesture();
    const AnnotatedObject* object = objectWithId(objects(), id);
    state_.current = object != nullptr && !object->inScene ? id : 0;
    if (state_.current != state_.making) state_.making = 0;
    if (object != nullptr && id != state_.making) state_.sceneMode = object->inScene;
    if (object != nullptr && object->classId != kBackgroundClass && object->classId != kIgnoredClass)
        state_.currentClass = object->classId;
    changed(false);
}

void Editor::setSceneMode(bool scene) {
    if (scene == state_.sceneMode && scene == paintsScene()) return;
    state_.sceneMode = scene;
    select(0);
}

void Editor::chooseClass(const std::string& id) {
    endGesture();
    if (state_.sceneMode && id != state_.currentClass) accept();
    const bool relabels = state_.current != 0 && current()->classId != id;
    if (relabels) {
        beginStep(Edit::Relabel);
        state_.editable(state_.current).classId = id;
        state_.doubt.reset();
    }
    state_.currentClass = id;
    changed(relabels);
}

void Editor::rename(int id, const std::string& name) {
    beginStep(Edit::Rename);
    state_.editable(id).name = name;
    state_.doubt.reset();
    changed(true);
}

void Editor::setHidden(int id, bool hidden) {
    beginStep(hidden ? Edit::Hide : Edit::Show);
    state_.editable(id).hidden = hidden;
    changed(true);
}

void Editor::remove(int id) {
    beginStep(Edit::Delete);
    state_.removeObjects([id](const AnnotatedObject& object) { return object.id == id; });
    changed(true);
}

void Editor::removeAll() {
    if (objects().empty()) return;
    beginStep(Edit::DeleteAll);
    state_.removeObjects([](const AnnotatedObject&) { return true; });
    changed(true);
}

void Editor::addClass(const std::string& name) {
    const ObjectClass added = newClass(name, state_.classes);
    beginStep(Edit::AddClass);
    state_.classes.push_back(added);
    state_.currentClass = added.id;
    state_.current = state_.making = 0;
    changed(true);
}

void Editor::changeClass(const ObjectClass& changedClass) {
    beginStep(Edit::ChangeClass);
    *std::ranges::find(state_.classes, changedClass.id, &ObjectClass::id) = changedClass;
    changed(true);
}

void Editor::removeClass(const std::string& id) {
    if (state_.classes.size() < 2) return;
    const std::string gone =
        id;  // NOLINT(performance-unnecessary-copy-initialization): `id` may be the class's own.
    beginStep(Edit::DeleteClass);
    state_.removeObjects([&](const AnnotatedObject& object) { return object.classId == gone; });
    std::erase_if(state_.classes, [&](const ObjectClass& one) { return one.id == gone; });
    state_.currentClass = state_.classes.front().id;
    state_.current = state_.making = 0;
    changed(true);
}

void Editor::setDone(bool done) {
    if (done == state_.done) return;
    beginStep(done ? Edit::Done : Edit::NotDone);
    if (done) keepMakeshift();
    state_.done = done;
    state_.doubt.reset();
    state_.making = 0;
    state_.makingScene = std::ranges::none_of(objects(), &AnnotatedObject::inScene);
    changed(true);
}

void Editor::reload(const Annotation& annotation) {
    beginStep(Edit::Reload);
    state_ = EditState(annotation, settings_, serials_);
    sketch_ = annotation.sketch;
    previews_.clear();
    selectMainProposal();
    changed(false);
}

void Editor::adoptClasses(const Classes& shared) {
    const Classes before = state_.classes;
    if (shared.empty() || shared == before) return;
    const auto adopt = [](EditState& state, Classes classes) {
        for (const ObjectClass& own : state.classes) {
            if (!listsClass(classes, own.id) &&
                std::ranges::count(state.objects, own.id, &AnnotatedObject::classId) > 0)
                classes.push_back(own);
        }
        if (classes.empty()) return;
        if (!listsClass(classes, state.currentClass)) state.currentClass = classes.front().id;
        state.classes = classes;
    };
    adopt(state_, shared);
    for (std::deque<Step>* steps : {&undo_, &redo_}) {
        for (Step& step : *steps) adopt(step.state, withChanges(step.state.classes, before, shared));
    }
    changed(false);
}

std::optional<Edit> Editor::undoable() const {
    return undo_.empty() ? std::nullopt : std::optional(undo_.back().edit);
}

std::optional<Edit> Editor::redoable() const {
    return redo_.empty() ? std::nullopt : std::optional(redo_.back().edit);
}

void Editor::travel(std::deque<Step>& from, std::deque<Step>& to) {
    if (from.empty()) return;
    inGesture_ = false;
    std::swap(state_, from.back().state);
    to.push_back(std::move(from.back()));
    from.pop_back();
    previews_.clear();
    changed(true);
}

void Editor::undo() {
    travel(undo_, redo_);
}

void Editor::redo() {
    travel(redo_, undo_);
}

Job Editor::toRun(Job job) const {
    job.draft = inGesture_ && job.gesture == gesture_;
    job.corrected = state_.corrected.contains(job.target);
    return job;
}

std::optional<Job> Editor::nextJob() const {
    return settled() ? std::nullopt : std::optional(toRun(state_.waiting.front()));
}

std::optional<Job> Editor::lastJob() const {
    return settled() ? std::nullopt : std::optional(toRun(state_.waiting.back()));
}

Editor Editor::withStandIns() const {
    Editor copy(state_, gesture_, inGesture_);
    copy.state_.giveJobsToStandIns();
    return copy;
}

std::optional<Job> Editor::explainJob() const {
    if (current() == nullptr || !current()->prompts.guideASolver()) return {};
    return state_.jobFor(current()->id, Job::Kind::Explain, settings_);
}

bool Editor::apply(const Answer& answer) {
    if (answer.provisional) {
        const bool ofAll = answer.makeshift == Makeshift::StandIn;
        if (settled() || (ofAll ? state_.waiting.back() : state_.waiting.front()).gesture != answer.gesture)
            return false;
        makeshift_ = answer.makeshift;
        makeshiftSerial_ = answer.serial;
        for (const auto& [id, mask] : answer.masks) previews_[id] = mask;
        changed(false);
        return true;
    }
    // The steps that were taken meanwhile wait for the same job.
    for (std::deque<Step>* steps : {&undo_, &redo_}) {
        for (Step& step : *steps) step.state.take(answer);
    }
    if (!state_.take(answer)) return false;
    for (const auto& [id, mask] : answer.masks) previews_.erase(id);
    makeshiftSerial_ = 0;
    changed(true);
    return true;
}

Answer Editor::finish(JobRunner& runner, const JobRunner::Extras& extras) {
    endGesture();
    Answer answer;
    while (const std::optional<Job> job = nextJob()) {
        answer = runner.run(*job,
                            state_.waiting.size() == 1 ? extras : JobRunner::Extras{.cancel = extras.cancel});
        if (extras.cancel.requested()) break;
        apply(answer);
    }
    return answer;
}

}  // namespace tapcut
