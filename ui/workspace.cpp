#include "ui/workspace.h"

#include "core/io/models/named_models.h"
#include "ui/qt_bridge.h"

namespace tapcut {
namespace {

constexpr size_t kRememberedImages = 100;  // Those with a history to undo.

QString describeOrphans(const std::vector<Path>& orphans) {
    if (orphans.empty()) return {};
    QStringList names;
    for (const Path& orphan : orphans) names << toQString(orphan.filename());
    return QObject::tr(
               "No image goes with %1. If you renamed an image, give its annotation the new name and "
               "\".tapcut\".")
        .arg(names.join(", "));
}

/// The stored list, with the changes of the last image that may not have reached the disk yet.
Classes classesCarried(const OpenImage& from, const Classes& stored) {
    const Editor& editor = from.editor();
    const bool onlyTheStandIn = from.store().folderClasses().empty() && editor.classes().size() == 1 &&
                                editor.objects().empty() && !editor.undoable();
    return onlyTheStandIn && !stored.empty()
               ? stored
               : withChanges(stored, from.store().folderClasses(), editor.classes());
}

void carryOverChoices(const Editor& from, Editor& to) {
    if (to.current() != nullptr && !to.paintsScene()) return;
    if (to.objects().empty()) to.setSceneMode(from.sceneMode());
    if (classOf(from.currentClass(), to.classes()).id != kIgnoredClass) to.chooseClass(from.currentClass());
}

}  // namespace

Workspace::Workspace(Devices* devices) : settings_{readModel("default"), {.solver = {.devices = devices}}} {
    writer_.setMaxThreadCount(1);
    connect(&loader_, &ImageLoader::prefetched, &encoder_, &Encoder::encodeAhead);
    connect(&encoder_, &Encoder::failed, this, &Workspace::noticed);
    connect(&encoder_, &Encoder::failureOutdated, this, &Workspace::noticeOutdated);
    connect(&encoder_, &Encoder::arrived, this, [this] { applySettings(false); });
    // Not at once, because another model may be about to be chosen.
    post(this, [this] {
        if (encoder_.state() == Encoder::State::Unwanted) encoder_.setWanted(settings_.model->asksSam());
    });
}

void Workspace::open(const Path& path) {
    Path whole = std::filesystem::absolute(path).lexically_normal();
    if (!whole.has_filename()) whole = whole.parent_path();
    load({.path = whole, .listsFolder = true}, true);
}

void Workspace::openRow(int row) {
    if (row >= 0 && row < folder_.rowCount()) load({wanted_ = folder_.images()[row]});
}

void Workspace::relist(bool byDoubt, bool fromTheTop) {
    if (shown_ != nullptr) load({fromTheTop ? folder_.folder() : shown_->path(), true, byDoubt});
}

void Workspace::refresh() {
    if (shown_ != nullptr && !loader_.busy()) load({shown_->path()});
}

OpenImage* Workspace::visited(const Path& path) const {
    const auto found = std::ranges::find(visited_, path, &OpenImage::path);
    return found == visited_.end() ? nullptr : found->get();
}

void Workspace::load(ImageLoader::Order order, bool announce) {
    navigating_ = shown_ == nullptr || order.path != shown_->path();
    if (!navigating_) order.known = {shown_->image(), shownStamp_};
    // What is on disk can stand for an image only if no edit or write of ours falls between now and the
    // answer.
    std::map<const OpenImage*, int> savedRevisions;
    for (const auto& image : visited_) {
        if (image->isSaved()) savedRevisions[image.get()] = image->revision();
    }
    loader_.load(
        order, [this, savedRevisions, announce, asked = order.path](const ImageLoader::Loaded& loaded) {
            navigating_ = false;
            if (loaded.listing) folder_.setListing(*loaded.listing);
            if (loaded.listing) wanted_ = loaded.path;
            if (!loaded.failure.isEmpty()) return emit noticed(loaded.failure);
            const OpenImage* known = visited(loaded.path);
            show(loaded, savedRevisions.contains(known) && savedRevisions.at(known) == known->revision());
            if (announce) emit opened(toQString(asked));
            if (announce && !loaded.listing->orphans.empty())
                emit noticed(describeOrphans(loaded.listing->orphans));
        });
}

OpenImage& Workspace::visit(const ImageLoader::Loaded& loaded) {
    OpenImage* image = visited_
                           .emplace_front(std::make_unique<OpenImage>(
                               loaded.path, *loaded.store, loaded.annotation, settings_, writer_, encoder_))
                           .get();
    connect(image, &OpenImage::noticed, this, &Workspace::noticed);
    connect(image, &OpenImage::noticeOutdated, this, &Workspace::noticeOutdated);
    connect(image, &OpenImage::saved, this,
            [this, image] { folder_.setStatus(image->path(), statusOf(image->editor().annotation())); });
    connect(image, &OpenImage::changed, this, [this, image] {
        if (image == shown_) emit edited();
    });
    connect(&image->solver(), &LiveSolver::solved, this, &Workspace::solved);
    return *image;
}

void Workspace::show(const ImageLoader::Loaded& loaded, bool diskIsCurrent) {
    OpenImage* next = visited(loaded.path);
    const bool isNew = next == nullptr || next->editor().size() != loaded.annotation.size;
    if (isNew) next = &visit(loaded);
    const bool reloads = !isNew && diskIsCurrent && loaded.store->differsFrom(next->store());
    OpenImage* previous = std::exchange(shown_, next);
    const bool sameFolder =
        previous != nullptr && previous->path().parent_path() == next->path().parent_path();
    const Classes classes =
        sameFolder ? classesCarried(*previous, loaded.annotation.classes) : loaded.annotation.classes;
    if (previous != next && previous != nullptr) previous->leave();
    const bool newPixels = next->image() != loaded.pixels.image;
    if (newPixels) encoder_.encode(loaded.pixels.image);
    next->editor().setSettings(settings_);
    next->show(loaded.pixels.image);
    if (reloads) next->reload(*loaded.store, loaded.annotation);
    if (sameFolder || diskIsCurrent) next->editor().adoptClasses(classes);
    if (sameFolder && previous != next) carryOverChoices(previous->editor(), next->editor());

    shownStamp_ = loaded.pixels.stamp;
    folder_.noteStamp(next->path(), shownStamp_);
    if (reloads) folder_.setStatus(next->path(), statusOf(loaded.annotation));
    visited_.splice(visited_.begin(), visited_,
                    std::ranges::find(visited_, next, &std::unique_ptr<OpenImage>::get));
    if (newPixels || loaded.listing) {
        wanted_ = next->path();
        emit imageChanged(newPixels);
    }
    if (const std::string& notice = next->store().notice(); newPixels && !notice.empty())
        emit noticed(QString::fromStdString(notice));
    if (reloads && !next->editor().isProposal() && !loaded.listing)
        emit noticed(
            tr("Another window or program has saved this annotation, and its version is shown. Undo brings "
               "yours back."));
    forgetOldImages();
    if (row() + 1 < folder_.rowCount()) loader_.prefetch(folder_.images()[row() + 1]);
}

void Workspace::forgetOldImages() {
    size_t remembered = 0;
    visited_.remove_if([&](const std::unique_ptr<OpenImage>& image) {
        const bool needed = image.get() == shown_ || !image->isSaved() || image->solver().busy();
        const bool hasHistory = image->editor().undoable() || image->editor().redoable();
        return !needed && (!hasHistory || ++remembered > kRememberedImages);
    });
}

bool Workspace::settle() {
    bool settled = !loader_.busy();
    for (const auto& image : visited_) {
        image->editor().endGesture();
        const bool solved = image->editor().settled();
        if (solved && !image->lastSaveFailed()) image->saveNow();
        settled = settled && solved && !image->isWriting() && (image->isSaved() || image->lastSaveFailed());
    }
    return settled;
}

QString Workspace::unsavedWork() const {
    QStringList notices;
    for (const auto& image : visited_) {
        if (image->lastSaveFailed()) notices << QString::fromStdString(image->store().notice());
    }
    return notices.join('\n');
}

void Workspace::retrySaving() {
    for (const auto& image : visited_) image->saveNow();
}

void Workspace::applySettings(bool masksChange) {
    if (shown_ == nullptr) return;
    editor()->setSettings(settings_);
    if (masksChange) editor()->solveAgain();
    shown_->solver().forgetMaps();
}

void Workspace::setModel(const std::string& name) {
    settings_.model = readModel(name);
    encoder_.setWanted(settings_.model->asksSam());
    applySettings(true);
}

void Workspace::setMethod(Method method) {
    settings_.request.solver.method = method;
    applySettings(true);
}

void Workspace::setTemperatureFactor(float factor) {
    settings_.request.temperatureFactor = factor;
    // Only a marginal method's mask depends on the temperature.
    applySettings(isMarginal(settings_.request.solver.method));
}

}  // namespace tapcut
