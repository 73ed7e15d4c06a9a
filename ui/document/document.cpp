#include "ui/document/document.h"

#include <algorithm>

namespace tapcut {
namespace {

constexpr int kUndoSteps = 400;

}  // namespace

/// States share their items, so a step costs only the item that it changed. Swapping, rather than storing
/// both sides, keeps the masks that the solver delivered after the step was made.
class Document::Step : public QUndoCommand {
public:
    Step(Document& document, const QString& title)
        : QUndoCommand(title), document_(document), other_(document.state_) {}

    void undo() override { swap(); }
    void redo() override {
        if (std::exchange(pushed_, true)) swap();
    }

private:
    void swap() {
        std::swap(document_.state_, other_);
        document_.inGesture_ = false;
        emit document_.changed(true);
    }

    Document& document_;
    State other_;
    bool pushed_ = false;
};

Document::Document(Path path, std::shared_ptr<const Pyramid> pyramid, const Annotation& annotation)
    : path_(std::move(path)),
      pyramid_(std::move(pyramid)),
      state_{{}, annotation.classes, annotation.done, annotation.doubt} {
    undoStack_.setUndoLimit(kUndoSteps);
    if (state_.classes.empty()) state_.classes.push_back(newClass("object", {}));
    state_.currentClass = state_.classes.front().id;
    for (const AnnotatedObject& object : annotation.objects) {
        const int id = ++counter_;
        state_.items.push_back(
            std::make_shared<Item>(Item{object, id, id, id, nullptr, object.strokes.size(), !object.stale}));
        state_.scene = object.inScene;
    }
    if (!isProposal() || sceneMode() || items().empty()) return;
    // Where a proposal is mostly one object, the first stroke is meant for that.
    const auto areaOf = [](const auto& item) { return item->object.mask.area(); };
    const std::shared_ptr<const Item> largest = std::ranges::max(items(), {}, areaOf);
    int64_t total = 0;
    for (const auto& item : items()) total += areaOf(item);
    if (2 * areaOf(largest) > total) select(largest->id);
}

Annotation Document::annotation() const {
    Annotation result{size(), state_.classes, {}, state_.done, state_.doubt};
    for (const auto& item : state_.items) result.objects.push_back(item->object);
    return result;
}

const ObjectClass& Document::classOf(const std::string& id) const {
    static const ObjectClass background{kBackgroundClass, "background", 0x606060};
    static const ObjectClass ignored{kIgnoredClass, "ignored", 0xe0e0c0};
    const auto found = std::ranges::find(state_.classes, id, &ObjectClass::id);
    if (found != state_.classes.end()) return *found;
    return id == kBackgroundClass ? background : ignored;
}

const Item* Document::current() const {
    const auto found = std::ranges::find_if(state_.items, [&](const auto& item) {
        return state_.scene ? item->object.inScene && item->object.classId == state_.currentClass
                            : item->id == state_.current;
    });
    return found == state_.items.end() ? nullptr : found->get();
}

void Document::beginStep(const QString& title) {
    inGesture_ = false;
    undoStack_.push(new Step(*this, title));
    gesture_ = ++counter_;
    state_.doubt.reset();
}

void Document::beginGesture(const QString& title) {
    if (inGesture_) return;
    beginStep(title);
    inGesture_ = true;
}

Item& Document::editable(int id) {
    auto& slot = *std::ranges::find(state_.items, id, [](const auto& item) { return item->id; });
    const auto copy = std::make_shared<Item>(*slot);
    slot = copy;
    return *copy;
}

Item& Document::promptTarget(const std::string& classId) {
    const auto found = std::ranges::find_if(state_.items, [&](const auto& item) {
        return state_.scene ? item->object.inScene && item->object.classId == classId
                            : item->id == state_.current;
    });
    if (found != state_.items.end()) return editable((*found)->id);
    state_.items.push_back(std::make_shared<Item>(
        Item{.object = {.classId = classId, .inScene = state_.scene}, .id = ++counter_}));
    if (!state_.scene) state_.current = counter_;
    return editable(counter_);
}

void Document::markStale(Item& item) {
    item.object.stale = true;
    item.object.hidden = false;
    item.revision = ++counter_;
    item.gesture = gesture_;
}

void Document::applyFix(Item& item) {
    const Stroke& stroke = item.object.strokes.back();
    const Stroke latest{
        Stroke::Kind::Fix,
        kObject,
        stroke.size,
        {stroke.points.end() - std::min<ptrdiff_t>(2, std::ssize(stroke.points)), stroke.points.end()}};
    const RunMask painted = withFixes({}, {latest}, size());
    item.object.mask =
        stroke.label == kObject ? item.object.mask.united(painted) : item.object.mask.without(painted);
    if (item.object.stale) markStale(item);
    if (!item.object.inScene) return;
    for (const auto& other : Items(state_.items)) {
        if (other->object.inScene && other->id != item.id)
            editable(other->id).object.mask = other->object.mask.without(painted);
    }
}

void Document::beginStroke(Stroke stroke) {
    const auto hasStrokes = [&](const auto& item) {
        return (state_.scene ? item->object.inScene : item->id == state_.current) &&
               !item->object.strokes.empty();
    };
    stroked_ = 0;
    if (stroke.kind == Stroke::Kind::Erase && std::ranges::none_of(state_.items, hasStrokes)) return;
    inGesture_ = false;
    beginGesture(std::array{tr("Brush"), tr("Erase"), tr("Fix pixels")}[static_cast<int>(stroke.kind)]);
    // A mask that came from elsewhere has no prompts, so it becomes one.
    const bool fromElsewhere = std::ranges::none_of(
        state_.items, [](const auto& item) { return item->object.inScene && item->object.hasPrompts(); });
    for (const auto& item : Items(state_.items)) {
        const bool concerned = state_.scene ? item->object.inScene && fromElsewhere
                                            : item->id == state_.current && !item->object.hasPrompts();
        if (concerned && stroke.kind != Stroke::Kind::Fix)
            editable(item->id).object.rough = item->object.mask;
    }
    const bool sceneBackground = state_.scene && stroke.label == kBackground;
    stroked_ = promptTarget(sceneBackground ? kBackgroundClass : state_.currentClass).id;
    if (state_.scene) stroke.label = kObject;
    const cv::Point first = stroke.points.front();
    stroke.points.clear();
    for (const auto& item : Items(state_.items)) {
        if (item->id == stroked_) {
            editable(item->id).object.strokes.push_back(stroke);
        } else if (state_.scene && item->object.inScene) {
            // In a scene a stroke replaces whatever the other classes had beneath it.
            editable(item->id).object.strokes.push_back({Stroke::Kind::Erase, kObject, stroke.size, {}});
        }
    }
    extendStroke(first);
}

void Document::extendStroke(cv::Point point) {
    if (!inGesture_ || stroked_ == 0) return;
    for (const auto& item : Items(state_.items)) {
        if (item->id != stroked_ && state_.scene && item->object.inScene)
            editable(item->id).object.strokes.back().points.push_back(point);
    }
    Item& item = editable(stroked_);
    Stroke& stroke = item.object.strokes.back();
    stroke.points.push_back(point);
    if (stroke.kind == Stroke::Kind::Fix) {
        applyFix(item);
    } else {
        markStale(item);
    }
    if (stroke.kind == Stroke::Kind::Erase) {
        item.baseline.reset();
        item.keepsMask = false;
    }
    emit changed(true);
}

void Document::dragBox(const std::optional<cv::Rect>& box) {
    beginGesture(tr("Box"));
    Item& item = promptTarget(state_.currentClass);
    item.object.box = box;
    item.baseline.reset();
    item.keepsMask = false;
    markStale(item);
    emit changed(true);
}

void Document::dragPolygon(const std::vector<cv::Point2f>& polygon) {
    beginGesture(tr("Polygon"));
    Item& item = promptTarget(state_.currentClass);
    item.object.polygon = polygon;
    item.object.rough = {};
    item.baseline.reset();
    item.keepsMask = false;
    markStale(item);
    emit changed(true);
}

void Document::endGesture() {
    if (std::exchange(inGesture_, false)) emit changed(false);
}

void Document::cancelGesture() {
    if (inGesture_) undoStack_.undo();
}

void Document::accept() {
    if (state_.scene || current() == nullptr) return;
    beginStep(tr("Accept object"));
    state_.current = 0;
    emit changed(true);
}

void Document::select(int id) {
    inGesture_ = false;
    state_.current = 0;
    for (const auto& item : state_.items) {
        if (item->id != id) continue;
        state_.scene = item->object.inScene;
        if (!state_.scene) state_.current = id;
        if (item->object.classId != kBackgroundClass && item->object.classId != kIgnoredClass)
            state_.currentClass = item->object.classId;
    }
    emit changed(false);
}

void Document::setSceneMode(bool scene) {
    if (scene == state_.scene) return;
    state_.scene = scene;
    select(0);
}

void Document::chooseClass(const std::string& id) {
    const bool relabels = !state_.scene && current() != nullptr && current()->object.classId != id;
    if (relabels) {
        beginStep(tr("Change class"));
        editable(state_.current).object.classId = id;
    }
    state_.currentClass = id;
    emit changed(relabels);
}

void Document::renameItem(int id, const std::string& name) {
    beginStep(tr("Rename object"));
    editable(id).object.name = name;
    emit changed(true);
}

void Document::setItemHidden(int id, bool hidden) {
    beginStep(hidden ? tr("Hide object") : tr("Show object"));
    editable(id).object.hidden = hidden;
    emit changed(true);
}

void Document::removeItem(int id) {
    beginStep(tr("Delete object"));
    std::erase_if(state_.items, [id](const auto& item) { return item->id == id; });
    if (state_.current == id) state_.current = 0;
    emit changed(true);
}

void Document::removeAllItems() {
    if (state_.items.empty()) return;
    beginStep(tr("Delete all objects"));
    state_.items.clear();
    state_.current = 0;
    emit changed(true);
}

void Document::snapItem(int id) {
    beginStep(tr("Snap to edges"));
    Item& item = editable(id);
    item.object.rough = item.object.mask;
    item.object.polygon.clear();
    item.baseline.reset();
    item.keepsMask = false;
    markStale(item);
    emit changed(true);
}

void Document::solveAgain(bool keepBaseline) {
    if (current() == nullptr || !current()->object.hasPrompts()) return;
    // Dragging the temperature makes many calls, and one step.
    if (undoStack_.undoText() != tr("Solve again") || undoStack_.canRedo()) beginStep(tr("Solve again"));
    Item& item = editable(current()->id);
    if (!keepBaseline) item.baseline.reset();
    item.keepsMask = false;
    markStale(item);
    emit changed(true);
}

void Document::addClass(const std::string& name) {
    const ObjectClass added = newClass(name, state_.classes);
    beginStep(tr("Add class"));
    state_.classes.push_back(added);
    state_.currentClass = added.id;
    state_.current = 0;
    emit changed(true);
}

void Document::changeClass(const ObjectClass& changed) {
    beginStep(tr("Change class"));
    *std::ranges::find(state_.classes, changed.id, &ObjectClass::id) = changed;
    emit this->changed(true);
}

void Document::removeClass(const std::string& id) {
    if (state_.classes.size() < 2) return;
    beginStep(tr("Delete class"));
    std::erase_if(state_.items, [&](const auto& item) { return item->object.classId == id; });
    std::erase_if(state_.classes, [gone = id](const ObjectClass& one) { return one.id == gone; });
    state_.currentClass = state_.classes.front().id;
    state_.current = 0;
    emit changed(true);
}

void Document::setDone(bool done) {
    if (done == state_.done) return;
    beginStep(done ? tr("Mark as done") : tr("Mark as not done"));
    state_.done = done;
    emit changed(true);
}

void Document::apply(const std::vector<SolvedItem>& answers) {
    const auto isWanted = [&](const SolvedItem& answer) {
        return std::ranges::any_of(state_.items, [&](const auto& item) {
            return item->id == answer.id && item->gesture == answer.gesture;
        });
    };
    if (answers.empty() || !std::ranges::all_of(answers, isWanted)) return;
    const auto isStale = [&](const auto& item) {
        return item->object.stale && std::ranges::find(answers, item->id, &SolvedItem::id) != answers.end();
    };
    if (std::ranges::none_of(state_.items, isStale)) return;
    for (const SolvedItem& answer : answers) {
        Item& item = editable(answer.id);
        item.object.mask = withFixes(answer.mask, item.object.strokes, size());
        if (!answer.final || answer.revision != item.revision) continue;
        item.object.stale = false;
        item.baseline = answer.baseline;
        item.strokesInBaseline = item.object.strokes.size();
    }
    emit changed(true);
}

}  // namespace tapcut
