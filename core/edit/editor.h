#pragma once

#include <deque>

#include "core/edit/edit_state.h"
#include "core/edit/job_runner.h"

namespace tapcut {

/// What an undo step did.
enum class Edit {
    Brush,
    Erase,
    Fix,
    Region,
    Reading,

    Accept,
    Relabel,
    Rename,
    Hide,
    Show,
    Delete,
    DeleteAll,
    Snap,
    SolveAgain,
    AddClass,
    ChangeClass,
    DeleteClass,
    Done,
    NotDone,
    Reload
};

/// Applies edits and prompts to one image's annotation, for the window, the commands and the simulated user
/// alike. An edit returns at once. One that needs a solver leaves a job; jobs are answered in the order of
/// the edits, so the masks never depend on how long that takes.
class Editor {
public:
    Editor(const Annotation& annotation, SolveSettings settings);

    /// Hears of every change, and whether it concerns what is stored.
    std::function<void(bool stored)> onChange = [](bool) {};

    Annotation annotation() const;
    cv::Size size() const { return state_.size; }
    cv::Rect bounds() const { return {{}, size()}; }
    const Objects& objects() const { return state_.objects; }
    const Classes& classes() const { return state_.classes; }
    bool done() const { return state_.done; }
    bool isProposal() const { return state_.doubt.has_value(); }
    /// The open object, or else in Scene mode the current class's layer. Null if the next prompt starts one.
    const AnnotatedObject* current() const;
    const std::string& currentClass() const { return state_.currentClass; }
    bool sceneMode() const { return state_.sceneMode; }
    /// Whether strokes go to the scene. A box or a polygon makes an object on top of it, even in Scene mode.
    bool paintsScene() const { return state_.sceneMode && state_.current == 0; }
    /// Its mask, or a provisional one while that is being solved.
    const RunMask& shownMask(const AnnotatedObject& object) const;

    /// Whether that mask is a makeshift, until the pretrained network is ready.
    bool showsMakeshift(const AnnotatedObject& object) const;

    /// One whole gesture on the current object.
    void prompt(const Prompt& prompt);
    /// Begins a gesture, or replaces what the one in progress has drawn so far. A gesture is one undo step.
    void drag(const Prompt& prompt);
    /// The same for a new box or polygon, which starts another object unless it is drawn round the current
    /// one.
    void dragNewRegion(const Prompt& region);
    void endGesture();
    void cancelGesture();
    bool gestureInProgress() const { return inGesture_; }
    /// The current object's one prompt, if that is a click and the object is still being made.
    const Stroke* loneClick() const;
    /// Takes another reading of that click.
    void chooseReading(int reading);
    void removeBox();
    void removePolygon();
    /// A polygon that is not closed yet. It is stored, but is no undo step.
    const Vertices& sketch() const { return sketch_; }
    void setSketch(Vertices sketch);

    /// Leaves the current object as it is shown, even if that is a makeshift, and starts the next.
    void accept();
    /// What going to another image does: from now on all counts as accepted, just as if it had been reopened.
    void leave();
    void select(int id);
    void setSceneMode(bool scene);
    /// Also becomes the class of the open object, except in Scene mode, where it goes back to the scene.
    void chooseClass(const std::string& id);
    void rename(int id, const std::string& name);
    void setHidden(int id, bool hidden);
    void remove(int id);
    void removeAll();
    /// Takes the object's mask as a rough one, and solves again.
    void snap(int id);
    void addClass(const std::string& name);
    void changeClass(const ObjectClass& changed);
    void removeClass(const std::string& id);
    void setDone(bool done);

    /// For the edits from now on.
    void setSettings(SolveSettings settings) { settings_ = std::move(settings); }
    /// Solves the current object afresh, as after a change of model.
    void solveAgain();
    /// Takes what someone else has stored, as one undo step.
    void reload(const Annotation& annotation);
    /// Takes the folder's classes, into the history too, so that an undo here never reverts what was done
    /// elsewhere.
    void adoptClasses(const Classes& shared);

    std::optional<Edit> undoable() const;
    std::optional<Edit> redoable() const;
    void undo();
    void redo();

    bool settled() const { return state_.waiting.empty(); }
    /// The oldest job that a mask waits for.
    std::optional<Job> nextJob() const;
    /// The newest one.
    std::optional<Job> lastJob() const;
    /// A copy with no history, whose waiting jobs go to their models' stand-ins.
    Editor withStandIns() const;
    /// The job that finds the current object's map, if it has prompts.
    std::optional<Job> explainJob() const;
    /// An answer to a job that has been undone or superseded is dropped. Returns false for that.
    bool apply(const Answer& answer);
    /// Runs all waiting jobs here and now. Returns the last one's answer, which has the extras.
    Answer finish(JobRunner& runner, const JobRunner::Extras& extras = {});

private:
    struct Step {
        Edit edit;
        EditState state;
    };

    Editor(EditState state, int gesture, bool inGesture)
        : state_(std::move(state)), gesture_(gesture), inGesture_(inGesture) {}

    void selectMainProposal();
    void keepMakeshift();
    Job toRun(Job job) const;
    void beginStep(Edit edit);
    /// Goes back to before the gesture, or begins one.
    void restartGesture(const Prompt& prompt);
    bool erasesNothing(const Prompt& prompt) const;
    void promptObject(const Prompt& prompt);
    void promptScene(const Prompt& prompt);
    int sceneLayerFor(const std::string& classId);
    void addPrompt(int id, const Prompt& prompt);
    void enqueue(int id, Job::Kind kind);
    template <class Region>
    void removeRegion();
    void travel(std::deque<Step>& from, std::deque<Step>& to);
    void changed(bool stored);

    SolveSettings settings_;
    int serials_ = 0;
    EditState state_;
    Vertices sketch_;
    std::deque<Step> undo_;
    std::deque<Step> redo_;
    std::map<int, RunMask> previews_;
    Makeshift makeshift_ = Makeshift::No;  ///< What the previews are.
    int makeshiftSerial_ = 0;
    int gesture_ = 0;
    bool inGesture_ = false;
};

}  // namespace tapcut
