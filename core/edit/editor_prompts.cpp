// The Editor's gestures: which object a prompt goes to, and the job that it leaves.
#include <utility>

#include "core/edit/editor.h"
#include "core/edit/rules.h"

namespace tapcut {
namespace {

Edit editOf(const Prompt& prompt) {
    const Stroke* stroke = std::get_if<Stroke>(&prompt);
    if (stroke == nullptr) return isRegion(prompt) ? Edit::Region : Edit::Brush;
    return std::array{Edit::Brush, Edit::Erase, Edit::Fix}[static_cast<int>(stroke->kind)];
}

bool hasInkUnder(const AnnotatedObject& object, const RunMask& pixels, cv::Size image) {
    const Ink ink = object.prompts.ink(image);
    return std::ranges::any_of(
        std::array{ink.marks.object, ink.marks.background, ink.fixes.object, ink.fixes.background},
        [&](const RunMask& inked) { return !inked.within(pixels).empty(); });
}

}  // namespace

void Editor::prompt(const Prompt& prompt) {
    endGesture();
    drag(prompt);
    endGesture();
}

void Editor::drag(const Prompt& prompt) {
    if (!inGesture_ && erasesNothing(prompt)) return;
    restartGesture(prompt);
    paintsScene() && !isRegion(prompt) ? promptScene(prompt) : promptObject(prompt);
    changed(true);
}

void Editor::dragNewRegion(const Prompt& region) {
    restartGesture(region);
    if (state_.current != 0 && !isDrawnRound(*current(), region, size())) state_.current = 0;
    promptObject(region);
    changed(true);
}

void Editor::endGesture() {
    if (!std::exchange(inGesture_, false)) return;
    state_.dropSupersededJobs();
    changed(false);
}

void Editor::cancelGesture() {
    if (!inGesture_) return;
    undo();
    redo_.pop_back();
    changed(false);
}

void Editor::restartGesture(const Prompt& prompt) {
    if (!inGesture_) beginStep(editOf(prompt));
    inGesture_ = true;
    state_ = undo_.back().state;
    // A proposal's objects are nobody's work, and would hide a stroke in the scene.
    if (isProposal() && state_.makingScene && paintsScene() && !isRegion(prompt)) state_.joinIntoScene();
    state_.doubt.reset();
}

bool Editor::erasesNothing(const Prompt& prompt) const {
    if (editOf(prompt) != Edit::Erase) return false;
    const RunMask pixels = std::get<Stroke>(prompt).pixels(size());
    return std::ranges::none_of(objects(), [&](const auto& one) {
        return (paintsScene() ? one->inScene : one->id == state_.current) &&
               hasInkUnder(*one, pixels, size());
    });
}

void Editor::promptObject(const Prompt& prompt) {
    if (state_.current == 0) state_.current = state_.making = state_.addObject(state_.currentClass, false).id;
    addPrompt(state_.current, prompt);
    enqueue(state_.current, isRegion(prompt) ? Job::Kind::Afresh : Job::Kind::Newest);
}

void Editor::addPrompt(int id, const Prompt& prompt) {
    AnnotatedObject& object = state_.editable(id);
    // A mask that came from elsewhere has no prompts, so it becomes one.
    const bool adopts = editOf(prompt) == Edit::Brush ? !object.prompts.guideASolver()
                                                      : editOf(prompt) == Edit::Fix && object.prompts.empty();
    if (adopts && !object.mask.empty() && !object.inScene) object.prompts.add(RoughMask{object.mask});
    if (std::holds_alternative<Vertices>(prompt) && id != state_.making) object.prompts.remove<RoughMask>();
    object.prompts.add(prompt);
    object.hidden = false;
}

int Editor::sceneLayerFor(const std::string& classId) {
    if (const AnnotatedObject* layer = state_.sceneLayer(classId)) return layer->id;
    return state_.addObject(classId, true).id;
}

void Editor::promptScene(const Prompt& prompt) {
    const auto classIdOf = [&](uint8_t label) {
        return label == kBackground ? kBackgroundClass : classes().at(label - 1).id;
    };
    const Stroke* stroke = std::get_if<Stroke>(&prompt);
    const bool erasing = editOf(prompt) == Edit::Erase;
    int target = 0;
    if (stroke != nullptr && !erasing)
        target = sceneLayerFor(stroke->label == kObject ? state_.currentClass : kBackgroundClass);
    if (state_.makingScene && !erasing && editOf(prompt) != Edit::Fix &&
        sceneIsAutomatic(objects(), classes(), *settings_.model)) {
        const std::vector<std::string>& names = settings_.model->automatic->classes;
        for (size_t label = 1; label < names.size(); ++label) {
            const bool inPlace = label <= classes().size() && classes()[label - 1].name == names[label];
            sceneLayerFor(inPlace ? classIdOf(label) : classNamed(names[label], state_.classes).id);
        }
        sceneLayerFor(kBackgroundClass);
    }
    if (stroke == nullptr) {
        const auto& marks = std::get<Marks>(prompt);
        std::map<uint8_t, RunMask> byLabel = marks.further;
        byLabel.insert({{kBackground, marks.background}, {kObject, marks.object}});
        for (const auto& [label, own] : byLabel)
            state_.editable(target = sceneLayerFor(classIdOf(label)))
                .prompts.add(Marks{own, marks.all().without(own)});
        return enqueue(target, Job::Kind::Afresh);
    }
    // A stroke replaces whatever the other classes had beneath it.
    const RunMask pixels = stroke->pixels(size());
    for (const auto& layer : Objects(objects())) {
        if (!layer->inScene || layer->id == target || !hasInkUnder(*layer, pixels, size())) continue;
        state_.editable(layer->id).prompts.add(
            Stroke{Stroke::Kind::Erase, kObject, stroke->size, stroke->points});
        if (erasing) enqueue(layer->id, Job::Kind::Newest);
    }
    if (erasing) return;
    addPrompt(target, Stroke{stroke->kind, kObject, stroke->size, stroke->points});
    enqueue(target, Job::Kind::Newest);
}

void Editor::enqueue(int id, Job::Kind kind) {
    Job job = state_.jobFor(id, kind, settings_);
    job.serial = ++serials_;
    job.gesture = gesture_;
    state_.enqueue(std::move(job));
    if (!inGesture_) state_.dropSupersededJobs();
}

const Stroke* Editor::loneClick() const {
    if (state_.current == 0 || state_.current != state_.making || current()->prompts.size() != 1 ||
        inGesture_)
        return nullptr;
    const Stroke* stroke = std::get_if<Stroke>(&current()->prompts.back());
    return stroke != nullptr && stroke->isClick() && stroke->label == kObject ? stroke : nullptr;
}

void Editor::chooseReading(int reading) {
    if (loneClick() == nullptr) return;
    Stroke click = *loneClick();
    click.reading = reading;
    beginStep(Edit::Reading);
    state_.editable(state_.current).prompts = {click};
    enqueue(state_.current, Job::Kind::Afresh);
    changed(true);
}

template <class Region>
void Editor::removeRegion() {
    if (state_.current == 0 || current()->prompts.find<Region>() == nullptr) return;
    beginStep(Edit::Region);
    state_.editable(state_.current).prompts.remove<Region>();
    enqueue(state_.current, Job::Kind::Afresh);
    changed(true);
}

void Editor::removeBox() {
    removeRegion<BoundingBox>();
}

void Editor::removePolygon() {
    removeRegion<Vertices>();
}

void Editor::setSketch(Vertices sketch) {
    sketch_ = std::move(sketch);
    changed(true);
}

void Editor::snap(int id) {
    const RunMask mask = shownMask(*objectWithId(objects(), id));
    if (mask.empty()) return;
    beginStep(Edit::Snap);
    state_.doubt.reset();
    AnnotatedObject& object = state_.editable(id);
    object.prompts.remove<Vertices>();
    object.prompts.add(RoughMask{mask});
    if (object.inScene) state_.makingScene = false;
    enqueue(id, object.inScene ? Job::Kind::Newest : Job::Kind::Afresh);
    changed(true);
}

void Editor::solveAgain() {
    if (current() == nullptr || !current()->prompts.guideASolver() || (paintsScene() && !state_.makingScene))
        return;
    // Dragging the temperature makes many calls, and one step.
    if (undoable() != Edit::SolveAgain || redoable()) beginStep(Edit::SolveAgain);
    enqueue(current()->id, Job::Kind::Afresh);
    changed(true);
}

}  // namespace tapcut
