#include "ui/document/encoder.h"

#include "core/features/pretrained/sights.h"
#include "core/io/weights/sam_weights.h"
#include "ui/qt_bridge.h"

namespace tapcut {

Encoder::Encoder() {
    constexpr int kQuietMs = 300;
    thread_.setMaxThreadCount(1);
    quiet_.setSingleShot(true);
    quiet_.setInterval(kQuietMs);
    connect(&quiet_, &QTimer::timeout, this, &Encoder::schedule);
}

Encoder::~Encoder() {
    stopLoading_ = stopEncoding_ = true;
    thread_.waitForDone();
}

void Encoder::setWanted(bool wanted) {
    wanted_ = wanted;
    schedule();
    if (!wanted || (state_ != State::Unwanted && state_ != State::Missing)) return;
    state_ = State::Loading;
    if (!failure_.isEmpty()) emit failureOutdated(std::exchange(failure_, {}));
    stopLoading_ = false;
    thread_.start([this] {
        const auto progress = [this](const std::string&, double share) {
            post(this, [this, share] {
                classicServed_ = true;
                if (std::exchange(state_, State::Downloading) != State::Downloading) emit changed();
                emit downloaded(share);
            });
        };
        std::shared_ptr<const Sam> sam;
        const QString failure = failureOf([&] { sam = sharedSam({progress, {}, Cancel(stopLoading_)}); });
        post(this, [this, sam, failure] { finishLoading(sam, failure); });
    });
    emit changed();
}

void Encoder::finishLoading(const std::shared_ptr<const Sam>& sam, const QString& failure) {
    sam_ = sam;
    state_ = sam ? State::Ready : State::Missing;
    schedule();
    if (std::exchange(classicServed_, !sam) && sam) emit arrived();
    if (!sam && !stopLoading_)
        emit failed(failure_ = tr("The classic model answers, which is less accurate. %1").arg(failure));
    emit changed();
}

void Encoder::encode(std::shared_ptr<const Image> image) {
    shown_ = std::move(image);
    ahead_.reset();
    noteActivity();
}

void Encoder::encodeAhead(std::shared_ptr<const Image> image) {
    ahead_ = std::move(image);
    schedule();
}

void Encoder::noteActivity() {
    quiet_.start();
    schedule();
}

bool Encoder::isEncoded(const Image& image) const {
    return image.id() == hopeless_ || sam_->embeddingAtHand(image, overviewOf(image.size()));
}

void Encoder::schedule() {
    std::shared_ptr<const Image> next;
    if (sam_ && wanted_ && ahead_ && !quiet_.isActive() && !isEncoded(*ahead_)) next = ahead_;
    if (sam_ && shown_ && (wanted_ || awaited_) && !isEncoded(*shown_)) next = shown_;
    if (running_ && (!next || next->id() != running_->id())) stopEncoding_ = true;
    if (running_ || !next) return;
    running_ = next;
    stopEncoding_ = false;
    thread_.start([this, next, sam = sam_] {
        const bool succeeded =
            failureOf([&] { sam->embed(*next, overviewOf(next->size()), Cancel(stopEncoding_)); }).isEmpty();
        post(this, [this, succeeded] {
            if (!succeeded) hopeless_ = running_->id();
            running_.reset();
            schedule();
            emit changed();
        });
    });
}

std::shared_ptr<const Model> Encoder::usable(const std::shared_ptr<const Model>& model) {
    if (!model->asksSam()) return model;
    if (state_ == State::Downloading || state_ == State::Missing) return model->standIn;
    if (!sam_) return nullptr;
    // The same one each time, because a solver keeps its work only for as long as its model stays.
    if (lastUsable_.first != model) lastUsable_ = {model, model->with(sam_)};
    return lastUsable_.second;
}

bool Encoder::isReadyFor(const std::shared_ptr<const Model>& model) {
    const std::shared_ptr<const Model> own = usable(model);
    awaited_ = !own || (own->asksSam() && shown_ && !isEncoded(*shown_));
    if (awaited_) schedule();
    return !awaited_;
}

}  // namespace tapcut
