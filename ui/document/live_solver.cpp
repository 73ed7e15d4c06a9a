#include "ui/document/live_solver.h"

#include "core/base/stopwatch.h"
#include "core/edit/rules.h"
#include "ui/qt_bridge.h"

namespace tapcut {
namespace {

cv::Mat1f doubtOf(const std::map<int, ProbabilityMap>& maps) {
    if (maps.empty()) return {};
    cv::Mat1f likeliest = 1 - maps.begin()->second.plane;
    if (maps.size() > 1) likeliest = 0;
    for (const auto& [id, map] : maps) likeliest = cv::max(likeliest, map.plane);
    return mapPlanes([](float p) { return std::min(2 * (1 - p), 1.0F); }, likeliest);
}

bool sameSolution(const AnnotatedObject& a, const AnnotatedObject& b) {
    return a.id == b.id && a.mask == b.mask && a.prompts == b.prompts;
}

/// A draft runs to its end while its gesture lasts, or a steady drag would never show one.
bool serves(const Job& running, const Job& wanted) {
    if (running.kind == Job::Kind::Explain)
        return wanted.kind == running.kind && sameSolution(running.object(), wanted.object());
    return running.draft ? wanted.draft && wanted.gesture == running.gesture
                         : wanted.serial == running.serial;
}

}  // namespace

LiveSolver::LiveSolver(Editor& editor, Encoder& encoder) : editor_(editor), encoder_(encoder) {
    connect(&encoder, &Encoder::changed, this, &LiveSolver::schedule);
    thread_.setMaxThreadCount(1);
}

LiveSolver::~LiveSolver() {
    cancel_ = true;
    thread_.waitForDone();
}

void LiveSolver::show(const std::shared_ptr<const Image>& image) {
    shown_ = image != nullptr;
    if (shown_) runner_ = std::make_shared<JobRunner>(image);
    standIn_ = shown_ ? std::make_shared<StandIn>(image) : nullptr;
    maps_.clear();
    schedule();
}

void LiveSolver::forgetMaps() {
    for (auto& [id, maps] : maps_) maps.of.reset();
    if (running_ && running_->kind == Job::Kind::Explain) cancel_ = true;
    schedule();
}

const LiveSolver::Maps* LiveSolver::currentMaps() const {
    const AnnotatedObject* current = editor_.current();
    if (current == nullptr || !(current->inScene || current->prompts.guideASolver())) return nullptr;
    return maps_.contains(current->id) ? &maps_.at(current->id) : nullptr;
}

ProbabilityMap LiveSolver::probability() const {
    return currentMaps() != nullptr ? currentMaps()->probability : ProbabilityMap();
}

ProbabilityMap LiveSolver::doubt() const {
    return currentMaps() != nullptr ? ProbabilityMap{probability().frame, currentMaps()->doubt}
                                    : ProbabilityMap();
}

std::optional<Job> LiveSolver::wantedJob() const {
    if (!editor_.settled()) return editor_.nextJob();
    const Maps* maps = currentMaps();
    const bool upToDate = maps != nullptr && maps->of && sameSolution(*maps->of, *editor_.current());
    return !shown_ || upToDate || editor_.gestureInProgress() ? std::nullopt : editor_.explainJob();
}

/// With the image off screen, the solver's thread may as well encode it.
bool LiveSolver::mustWait(const Job& job) const {
    const bool asksNothing =
        job.object().inScene && sceneIsAutomatic(job.objects, job.classes, *job.settings.model);
    return shown_ && !asksNothing ? !encoder_.isReadyFor(job.settings.model)
                                  : !encoder_.usable(job.settings.model);
}

void LiveSolver::schedule() {
    std::optional<Job> job = wantedJob();
    if (!job && !running_ && !shown_) runner_.reset();
    awaitsEncoder_ = job && mustWait(*job);
    if (awaitsEncoder_) job = shown_ ? editor_.lastJob() : std::nullopt;
    if (running_) {
        if (!job || !serves(*running_, *job) || standingIn_ != awaitsEncoder_) cancel_ = true;
    } else if (job && runner_) {
        // A provisional answer leaves its job waiting.
        const bool provisional = job->draft || awaitsEncoder_;
        const std::tuple wanted(job->serial, job->draft, awaitsEncoder_);
        if (std::exchange(previewed_, wanted) != wanted || !provisional) start(*job, awaitsEncoder_);
    }
}

void LiveSolver::start(Job job, bool standingIn) {
    if (!standingIn) job.settings.model = encoder_.usable(job.settings.model);
    running_ = job;
    standingIn_ = standingIn;
    cancel_ = false;
    if (shown_) encoder_.noteActivity();
    std::function<Answer(const JobRunner::Extras&)> solve = [job, runner = runner_](const auto& extras) {
        return runner->run(job, extras);
    };
    if (standingIn)
        solve = [copy = editor_.withStandIns(), standIn = standIn_](const auto& extras) {
            return standIn->preview(copy, extras);
        };
    thread_.start([this, job, solve, shown = shown_] {
        const Stopwatch watch;
        const auto deliver = [&](Answer answer) {
            if (cancel_) return;
            const cv::Mat1f doubt = doubtOf(answer.maps);
            post(this, [this, job, answer = std::move(answer), doubt, time = watch.milliseconds()] {
                take(job, answer, doubt, time);
            });
        };
        JobRunner::Extras extras{.cancel = Cancel(cancel_)};
        if (shown) extras.map = Request::Map::Live;
        if (shown && job.kind != Job::Kind::Explain) extras.onPreview = deliver;
        const QString failure = failureOf([&] { deliver(solve(extras)); });
        post(this, [this, job, failure] {
            if (cancel_) previewed_ = {};
            if (!failure.isEmpty() && !cancel_ && !standingIn_) giveUp(job, failure);
            running_.reset();
            schedule();
        });
    });
}

void LiveSolver::take(const Job& job, const Answer& answer, const cv::Mat1f& doubt, double milliseconds) {
    const bool explains = job.kind == Job::Kind::Explain;
    if (explains ? cancel_.load() : !editor_.apply(answer)) return;
    if (!shown_) return;
    if (!job.object().inScene) maps_.clear();
    // An empty map counts too, or it would be asked for again and again.
    std::map<int, ProbabilityMap> maps = answer.maps;
    if (explains) maps.try_emplace(job.target);
    for (const auto& [id, map] : maps) {
        const AnnotatedObject* object = objectWithId(editor_.objects(), id);
        if (object != nullptr)
            maps_[id] = {map, doubt, answer.provisional ? std::nullopt : std::optional(*object)};
    }
    emit solved(answer, milliseconds);
}

/// The stroke still counts for its own pixels, and later jobs go on.
void LiveSolver::giveUp(const Job& job, const QString& reason) {
    if (!job.draft) take(job, job.kind == Job::Kind::Explain ? emptyAnswer(job) : literalAnswer(job), {}, 0);
    emit failed(reason);
}

}  // namespace tapcut
