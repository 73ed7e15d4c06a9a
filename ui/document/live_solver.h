#pragma once

#include <QThreadPool>

#include "core/edit/stand_in.h"
#include "ui/document/encoder.h"

namespace tapcut {

/// Runs an editor's jobs off the interface thread, and keeps the current object's map up to date. Nothing is
/// queued here: when a job ends, the next is taken from the editor as it is then. Until the image is
/// encoded the jobs wait, and the classic model previews them.
class LiveSolver : public QObject {
    Q_OBJECT

public:
    LiveSolver(Editor& editor, Encoder& encoder);
    ~LiveSolver() override;

    /// With null it finishes the masks that are waiting, makes no maps, and then lets the pixels go.
    void show(const std::shared_ptr<const Image>& image);
    /// To be called after every change to the editor.
    void schedule();
    void forgetMaps();
    bool busy() const { return running_.has_value() || awaitsEncoder_; }

    /// The current object's; empty if there is none yet.
    ProbabilityMap probability() const;
    /// From 0, for a sure pixel, to 1.
    ProbabilityMap doubt() const;

signals:
    void solved(const tapcut::Answer& answer, double milliseconds);
    void failed(const QString& message);

private:
    struct Maps {
        ProbabilityMap probability;
        cv::Mat1f doubt;
        std::optional<AnnotatedObject> of;  ///< What they go with; empty once they are out of date.
    };

    const Maps* currentMaps() const;
    std::optional<Job> wantedJob() const;
    bool mustWait(const Job& job) const;
    void start(Job job, bool standingIn);
    void take(const Job& job, const Answer& answer, const cv::Mat1f& doubt, double milliseconds);
    void giveUp(const Job& job, const QString& reason);

    Editor& editor_;
    Encoder& encoder_;
    std::shared_ptr<JobRunner> runner_;
    std::shared_ptr<StandIn> standIn_;
    bool shown_ = false;
    std::map<int, Maps> maps_;
    std::optional<Job> running_;
    bool standingIn_ = false;  ///< For the running job and those before it.
    bool awaitsEncoder_ = false;
    std::tuple<int, bool, bool>
        previewed_;  ///< The last job's serial, and whether it was a draft and stood in for.
    std::atomic<bool> cancel_ = false;
    QThreadPool thread_;
};

}  // namespace tapcut
