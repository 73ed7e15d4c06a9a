#pragma once

#include <list>

#include "core/infer/devices.h"
#include "ui/document/folder_model.h"
#include "ui/document/image_loader.h"
#include "ui/document/open_image.h"

namespace tapcut {

/// The open folder, its images that have been shown, and the solver's settings: the window's state without
/// its widgets. Nothing here waits for a solver or a disk. What fails is told by noticed(), and leaves what
/// was open as it was.
class Workspace : public QObject {
    Q_OBJECT

public:
    explicit Workspace(Devices* devices);

    /// An image, with the rest of its folder beside it; or a folder, at its first unfinished image.
    void open(const Path& path);
    void openRow(int row);
    /// Lists the folder again, and goes to its first unfinished image or stays on this one.
    void relist(bool byDoubt, bool fromTheTop = false);
    /// Takes up what another program has done to the open image or its annotation.
    void refresh();
    /// Whether the image on screen is about to make way for another.
    bool navigating() const { return navigating_; }

    /// Whether nothing is left to load, solve or write, apart from what cannot be saved. It hastens the
    /// saves.
    bool settle();
    /// Why some work is saved nowhere; empty if all is.
    QString unsavedWork() const;
    void retrySaving();

    OpenImage* image() const { return shown_; }
    Editor* editor() const { return shown_ != nullptr ? &shown_->editor() : nullptr; }
    FolderModel& folder() { return folder_; }
    Encoder& encoder() { return encoder_; }
    /// Of the image that was last asked for, even if that could not be read.
    int row() const { return folder_.rowOf(wanted_); }

    /// Its model lacks the pretrained network, which the encoder supplies.
    const SolveSettings& settings() const { return settings_; }
    /// Throws if it cannot be read.
    void setModel(const std::string& name);
    void setMethod(Method method);
    void setTemperatureFactor(float factor);

signals:
    void opened(const QString& path);
    /// Without `newPixels`, only its place in the folder may have changed.
    void imageChanged(bool newPixels);
    /// These two concern the image on screen.
    void edited();
    void solved(const tapcut::Answer& answer, double milliseconds);
    void noticed(const QString& message);
    void noticeOutdated(const QString& message);

private:
    void load(ImageLoader::Order order, bool announce = false);
    void show(const ImageLoader::Loaded& loaded, bool diskIsCurrent);
    OpenImage* visited(const Path& path) const;
    OpenImage& visit(const ImageLoader::Loaded& loaded);

    void forgetOldImages();
    void applySettings(bool masksChange);

    SolveSettings settings_;
    FolderModel folder_;
    QThreadPool writer_;
    Encoder encoder_;
    std::list<std::unique_ptr<OpenImage>> visited_;  ///< The most recent first.
    OpenImage* shown_ = nullptr;
    std::string shownStamp_;
    Path wanted_;
    bool navigating_ = false;
    ImageLoader loader_;
};

}  // namespace tapcut
