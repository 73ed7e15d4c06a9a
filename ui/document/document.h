// One image and its annotation. Every edit goes through here, and is one undo step.
#pragma once

#include <QUndoStack>

#include "core/io/annotation.h"
#include "core/io/files.h"
#include "core/segment/segmenter.h"

namespace tapcut {

/// An object, and what the solver remembers of it while the image is open.
struct Item {
    AnnotatedObject object;
    int id = 0;
    int revision = 0;  ///< New with every change to its prompts.
    int gesture = 0;   ///< The undo step that made that change.
    std::shared_ptr<const Baseline> baseline;
    size_t strokesInBaseline = 0;
    bool keepsMask = false;  ///< Without a baseline: whether the next stroke corrects the mask as it stands.
};

using Items = std::vector<std::shared_ptr<const Item>>;

/// A solver's answer for one item.
struct SolvedItem {
    int id = 0;
    int revision = 0;
    int gesture = 0;
    RunMask mask;
    std::shared_ptr<const Baseline> baseline;
    bool final = false;
};

class Document : public QObject {
    Q_OBJECT

public:
    Document(Path path, std::shared_ptr<const Pyramid> pyramid, const Annotation& annotation);

    const Path& path() const { return path_; }
    const std::shared_ptr<const Pyramid>& pyramid() const { return pyramid_; }
    cv::Size size() const { return pyramid_->size(); }
    QUndoStack& undoStack() { return undoStack_; }

    Annotation annotation() const;
    const Items& items() const { return state_.items; }
    const std::vector<ObjectClass>& classes() const { return state_.classes; }
    const ObjectClass& classOf(const std::string& id) const;
    bool done() const { return state_.done; }
    bool isProposal() const { return state_.doubt.has_value(); }

    /// The object being edited, or null if the next prompt starts a new one.
    const Item* current() const;
    const std::string& currentClass() const { return state_.currentClass; }
    bool sceneMode() const { return state_.scene; }
    bool gestureInProgress() const { return inGesture_; }

    /// A gesture is one undo step, however often it is extended before endGesture.
    void beginStroke(Stroke stroke);
    void extendStroke(cv::Point point);
    void dragBox(const std::optional<cv::Rect>& box);
    void dragPolygon(const std::vector<cv::Point2f>& polygon);
    void endGesture();
    void cancelGesture();

    /// Leaves the current object as it is, and starts the next.
    void accept();
    void select(int id);
    void setSceneMode(bool scene);

    /// Also becomes the class of the current object.
    void chooseClass(const std::string& id);

    void renameItem(int id, const std::string& name);
    void setItemHidden(int id, bool hidden);
    void removeItem(int id);
    void removeAllItems();

    /// Takes the object's mask as a rough one, and solves again.
    void snapItem(int id);

    /// Solves the current object afresh, as after a change of model.
    void solveAgain(bool keepBaseline);

    void addClass(const std::string& name);
    void changeClass(const ObjectClass& changed);
    void removeClass(const std::string& id);
    void setDone(bool done);

    /// Not an undo step. An answer to prompts that have been undone since is dropped.
    void apply(const std::vector<SolvedItem>& answers);

signals:
    /// Anything at all. `saved` says whether it concerns what is saved.
    void changed(bool saved);

private:
    struct State {
        Items items;
        std::vector<ObjectClass> classes;
        bool done = false;
        std::optional<double> doubt;
        int current = 0;
        std::string currentClass;
        bool scene = false;
    };
    class Step;

    void beginStep(const QString& title);
    void beginGesture(const QString& title);
    Item& editable(int id);
    Item& promptTarget(const std::string& classId);
    void markStale(Item& item);
    void applyFix(Item& item);

    Path path_;
    std::shared_ptr<const Pyramid> pyramid_;
    State state_;
    QUndoStack undoStack_;
    int counter_ = 0;
    int gesture_ = 0;
    int stroked_ = 0;  ///< The item that the stroke in progress belongs to.
    bool inGesture_ = false;
};

}  // namespace tapcut
