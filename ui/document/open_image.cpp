#include "ui/document/open_image.h"

namespace tapcut {
namespace {

constexpr int kSaveDelayMs = 400;
constexpr int kRetryDelayMs = 3000;

Annotation withClasses(Annotation annotation, const std::vector<ObjectClass>& classes) {
    if (annotation.classes.empty()) annotation.classes = classes;
    return annotation;
}

}  // namespace

OpenImage::OpenImage(const Path& path, const std::shared_ptr<const Pyramid>& pyramid,
                     const SolveSettings& settings, const std::vector<ObjectClass>& classes)
    : store_(path),
      document_(path, pyramid, withClasses(store_.load(pyramid->size()), classes)),
      solver_(document_, settings) {
    timer_.setSingleShot(true);
    connect(&timer_, &QTimer::timeout, this, &OpenImage::save);
    connect(&document_, &Document::changed, this, [this](bool concernsFile) {
        unsaved_ = unsaved_ || concernsFile;
        // Later edits do not push the save back, so a long stroke is saved as it goes.
        if (unsaved_ && !timer_.isActive()) timer_.start(kSaveDelayMs);
    });
}

void OpenImage::save() {
    if (!unsaved_) return;
    const QString before = store_.notice();
    unsaved_ = !store_.save(document_.annotation());
    if (unsaved_) timer_.start(kRetryDelayMs);
    if (!store_.notice().isEmpty() && store_.notice() != before) emit noticed(store_.notice());
    emit saved();
}

bool OpenImage::settle() {
    solver_.finish();
    save();
    return !unsaved_;
}

}  // namespace tapcut
