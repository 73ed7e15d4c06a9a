#pragma once

#include <QThreadPool>

#include "ui/document/solve_job.h"

namespace tapcut {

/// Keeps a document's masks and the current object's map up to date, off the interface thread. Requests
/// are not queued: when a job ends, the next is made from the document as it is then.
class LiveSolver : public QObject {
    Q_OBJECT

public:
    LiveSolver(Document& document, SolveSettings settings);
    ~LiveSolver() override;

    void setSettings(const SolveSettings& settings);

    /// Blocks until every mask answers to its prompts.
    void finish();
    bool busy() const { return running_.has_value(); }

    /// The current object's; empty if there is none yet.
    cv::Mat1f probability() const;
    cv::Mat1f doubt() const { return probability().empty() ? cv::Mat1f() : maps_.doubt; }
    cv::Rect frame() const { return maps_.frame; }

signals:
    void solved(const tapcut::SolveOutcome& outcome);
    void failed(const QString& message);

private:
    /// Equal keys give equal results.
    struct Key {
        std::vector<int> revisions;
        bool dragging = false;
        bool operator==(const Key&) const = default;
    };

    std::optional<SolveJob> jobFor(const Item* item) const;
    static Key keyOf(const SolveJob& job);
    void schedule();
    void start(const SolveJob& job);

    Document& document_;
    SolveSettings settings_;
    JobRunner runner_;
    ProbabilityMaps maps_;
    std::optional<Key> running_;
    std::optional<Key> mapped_;
    std::vector<Key> failed_;
    std::atomic<bool> cancel_ = false;
    QThreadPool thread_;
};

}  // namespace tapcut
