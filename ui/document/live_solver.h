#pragma once

#include <QThreadPool>

#include "core/edit/editor.h"

namespace tapcut {

/// Runs an editor's jobs off the interface thread, and keeps the current object's map up to date. Nothing is
/// queued here: when a job ends, the next is taken from the editor as it is then.
class LiveSolver : public QObject {
    Q_OBJECT

public:
    explicit LiveSolver(Editor& editor);
    ~LiveSolver() override;

    /// With null it finishes the masks that are waiting, makes no maps, and then lets the pixels go.
    void show(const std::shared_ptr<const Image>& image);
    /// To be called after every change to the editor.
    void schedule();
    void forgetMaps();
    bool busy() const { return running_.has_value(); }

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
    void start(const Job& job);
    void take(const Job& job, const Answer& answer, const cv::Mat1f& doubt, double milliseconds);
    void giveUp(const Job& job, const QString& reason);

    Editor& editor_;
    std::shared_ptr<JobRunner> runner_;
    bool shown_ = false;
    std::map<int, Maps> maps_;
    std::optional<Job> running_;
    int drafted_ = 0;  ///< The serial of the last draft.
    std::atomic<bool> cancel_ = false;
    QThreadPool thread_;
};

}  // namespace tapcut
