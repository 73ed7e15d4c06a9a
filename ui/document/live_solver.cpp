#include "ui/document/live_solver.h"

#include <QCoreApplication>

namespace tapcut {

LiveSolver::LiveSolver(Document& document, SolveSettings settings)
    : document_(document), settings_(std::move(settings)), runner_(document.pyramid()) {
    thread_.setMaxThreadCount(1);
    thread_.setExpiryTimeout(-1);
    connect(&document, &Document::changed, this, &LiveSolver::schedule);
    schedule();
}

LiveSolver::~LiveSolver() {
    cancel_ = true;
    thread_.waitForDone();
}

void LiveSolver::setSettings(const SolveSettings& settings) {
    settings_ = settings;
    mapped_.reset();
    failed_.clear();
    cancel_ = true;
    schedule();
}

void LiveSolver::finish() {
    document_.endGesture();
    while (busy()) {
        thread_.waitForDone();
        QCoreApplication::sendPostedEvents(this, QEvent::MetaCall);
    }
}

cv::Mat1f LiveSolver::probability() const {
    const Item* current = document_.current();
    return current != nullptr && maps_.planes.contains(current->id) ? maps_.planes.at(current->id)
                                                                    : cv::Mat1f();
}

std::optional<SolveJob> LiveSolver::jobFor(const Item* item) const {
    if (item == nullptr) return {};
    SolveJob job{.settings = settings_, .dragging = document_.gestureInProgress() && item->object.stale};
    for (const auto& other : document_.items()) {
        if (item->object.inScene ? other->object.inScene : other->id == item->id) {
            job.items.push_back(other);
        } else if (!other->object.inScene && !other->object.hidden &&
                   other->object.classId != kIgnoredClass) {
            job.protectedItems.push_back(other);
        }
    }
    const bool hasWork = std::ranges::any_of(
        job.items, [](const auto& one) { return one->object.stale || one->object.hasPrompts(); });
    return hasWork && std::ranges::find(failed_, keyOf(job)) == failed_.end() ? std::optional(job)
                                                                              : std::nullopt;
}

LiveSolver::Key LiveSolver::keyOf(const SolveJob& job) {
    Key key{{}, job.dragging};
    for (const auto& item : job.items) key.revisions.push_back(item->revision);
    return key;
}

void LiveSolver::schedule() {
    // First what the person is looking at, then any other object that waits, then a missing map.
    std::optional<SolveJob> job;
    const Item* current = document_.current();
    if (current != nullptr && current->object.stale) job = jobFor(current);
    for (const auto& item : document_.items()) {
        if (!job && item->object.stale) job = jobFor(item.get());
    }
    if (!job || job->dragging) {
        if (!job) job = jobFor(current);
        if (job && keyOf(*job) == mapped_) job.reset();
    }
    if (!job) return;
    if (!running_) return start(*job);
    // A preview always runs to its end, or a steady drag would never show one.
    if (!running_->dragging && keyOf(*job).revisions != running_->revisions) cancel_ = true;
}

void LiveSolver::start(const SolveJob& job) {
    running_ = keyOf(job);
    cancel_ = false;
    const auto onInterfaceThread = [this](auto action) {
        QMetaObject::invokeMethod(this, std::move(action), Qt::QueuedConnection);
    };
    thread_.start([this, job, onInterfaceThread] {
        QString error;
        try {
            runner_.run(job, Cancel(cancel_), [&](SolveOutcome outcome) {
                onInterfaceThread([this, outcome = std::move(outcome)] {
                    if (outcome.maps) maps_ = *outcome.maps;
                    if (outcome.maps && !cancel_) mapped_ = running_;
                    document_.apply(outcome.answers);
                    emit solved(outcome);
                });
            });
        } catch (const std::bad_alloc&) {
            error = tr("Memory ran out while solving. Draw a box around a smaller part.");
        } catch (const std::exception& exception) {
            error = QString::fromUtf8(exception.what());
        }
        onInterfaceThread([this, error] {
            if (!error.isEmpty()) {
                failed_.push_back(*running_);
                emit failed(error);
            }
            running_.reset();
            schedule();
        });
    });
}

}  // namespace tapcut
