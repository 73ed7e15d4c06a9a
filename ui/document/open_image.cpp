#include "ui/document/open_image.h"

#include "ui/qt_bridge.h"

namespace tapcut {
namespace {

constexpr int kSaveDelayMs = 400;
constexpr int kRetryDelayMs = 3000;

}  // namespace

OpenImage::OpenImage(Path path, const AnnotationStore& store, const Annotation& annotation,
                     const SolveSettings& settings, QThreadPool& writer, Encoder& encoder)
    : path_(std::move(path)),
      store_(store),
      lastStore_(store),
      editor_(annotation, settings),
      solver_(editor_, encoder),
      writer_(writer) {
    timer_.setSingleShot(true);
    connect(&timer_, &QTimer::timeout, this, &OpenImage::saveNow);
    connect(&solver_, &LiveSolver::failed, this, &OpenImage::noticed);
    editor_.onChange = [this](bool stored) {
        if (stored) ++revision_;
        // Later edits do not push the save back, so a long stroke is saved as it goes.
        if (stored && !timer_.isActive()) timer_.start(kSaveDelayMs);
        solver_.schedule();
        emit changed();
    };
}

OpenImage::~OpenImage() {
    if (writing_) writer_.waitForDone();
    if (!isSaved()) failureOf([this] { store_.save(editor_.annotation()); });
}

void OpenImage::show(std::shared_ptr<const Image> image) {
    if (image != image_) solver_.show(image_ = std::move(image));
}

void OpenImage::leave() {
    show(nullptr);
    editor_.leave();
    saveNow();
}

void OpenImage::reload(const AnnotationStore& store, const Annotation& annotation) {
    store_ = lastStore_ = store;
    savedSinceLoading_ = false;
    editor_.reload(annotation);
}

void OpenImage::saveNow() {
    if (writing_ || isSaved()) return;
    writing_ = true;
    timer_.stop();
    writer_.start([this, annotation = editor_.annotation(), revision = revision_] {
        bool written = false;
        failureOf([&] { written = store_.save(annotation); });
        post(this, [this, revision, written, store = store_] { finishSave(revision, written, store); });
    });
}

void OpenImage::finishSave(int revision, bool written, const AnnotationStore& store) {
    const bool isNews = !store.notice().empty() && store.notice() != lastStore_.notice();
    if ((lastSaveFailed_ || !savedSinceLoading_) && !lastStore_.notice().empty() &&
        store.notice() != lastStore_.notice())
        emit noticeOutdated(QString::fromStdString(lastStore_.notice()));
    savedSinceLoading_ = true;
    lastStore_ = store;
    writing_ = false;
    lastSaveFailed_ = !written;
    if (written) savedRevision_ = revision;
    if (!isSaved() && (!written || !timer_.isActive())) timer_.start(written ? 0 : kRetryDelayMs);
    if (isNews) emit noticed(QString::fromStdString(store.notice()));
    emit saved();
}

}  // namespace tapcut
