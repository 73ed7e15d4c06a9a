#include "ui/workspace.h"

#include "core/io/image_names.h"
#include "core/io/model_file.h"

namespace tapcut {

Workspace::Workspace(Devices* devices) : settings_{.model = loadModel("default"), .devices = devices} {}

void Workspace::open(const Path& path) {
    settle();
    Path whole = std::filesystem::absolute(path).lexically_normal();
    if (!whole.has_filename()) whole = whole.parent_path();
    if (!std::filesystem::is_directory(whole)) {
        whole = imagesInFile(whole).front();
        const std::shared_ptr<const Pyramid> pyramid = folder_.load(whole);
        folder_.open(whole.parent_path());
        return show(whole, pyramid);
    }
    if (listFiles(whole, imageExtensions()).empty()) {
        if (std::filesystem::is_directory(whole / "images")) return open(whole / "images");
        throw FileError(whole, "holds no images. Open the folder that they are in.");
    }
    folder_.open(whole);
    int first = 0;
    while (first < folder_.rowCount() && folder_.isDone(first)) ++first;
    openRow(first % folder_.rowCount());
}

void Workspace::openRow(int row) {
    if (row < 0 || row >= folder_.rowCount()) return;
    settle();
    wanted_ = folder_.images()[row];
    show(wanted_, folder_.load(wanted_));
}

void Workspace::reload(bool byDoubt) {
    settle();
    folder_.sortByDoubt(byDoubt);
    if (image_) show(document()->path(), document()->pyramid());
}

void Workspace::settle() {
    if (image_ && !image_->settle()) throw Error(image_->notice().toStdString());
}

void Workspace::show(const Path& path, const std::shared_ptr<const Pyramid>& pyramid) {
    const bool sameFolder = image_ && document()->path().parent_path() == path.parent_path();
    auto next = std::make_unique<OpenImage>(path, pyramid, settings_,
                                            sameFolder ? document()->classes() : std::vector<ObjectClass>());
    Document& opened = next->document();
    if (sameFolder && opened.current() == nullptr) {
        if (opened.items().empty()) opened.setSceneMode(document()->sceneMode());
        if (opened.classOf(document()->currentClass()).id != kIgnoredClass)
            opened.chooseClass(document()->currentClass());
    }
    connect(next.get(), &OpenImage::saved, this,
            [this, &opened] { folder_.setAnnotation(opened.path(), opened.annotation()); });
    wanted_ = opened.path();
    std::swap(image_, next);
    emit imageChanged();
    folder_.prefetch(row() + 1);
}

void Workspace::applySettings() {
    if (image_) image_->solver().setSettings(settings_);
}

void Workspace::setModel(const std::string& name) {
    settings_.model = loadModel(name);
    applySettings();
    if (image_) document()->solveAgain(false);
}

void Workspace::setMethod(Method method) {
    settings_.method = method;
    applySettings();
    if (image_) document()->solveAgain(true);
}

void Workspace::setTemperatureFactor(float factor) {
    settings_.temperatureFactor = factor;
    applySettings();
    // Only a marginal method's mask depends on the temperature.
    if (image_ && isMarginal(settings_.method)) document()->solveAgain(true);
}

}  // namespace tapcut
