#pragma once

#include "core/infer/devices.h"
#include "ui/document/folder_model.h"
#include "ui/document/open_image.h"

namespace tapcut {

/// The open folder, the open image in it, and the solver's settings: the window's state without its widgets.
/// Its functions throw Error, and then leave what was open as it was.
class Workspace : public QObject {
    Q_OBJECT

public:
    explicit Workspace(Devices* devices);

    /// An image, with the rest of its folder beside it; or a folder, at its first unfinished image.
    void open(const Path& path);
    void openRow(int row);

    /// Reads the annotations again, after something else has written them.
    void reload(bool byDoubt);

    /// Finishes solving and saving. Throws if the work cannot be saved anywhere.
    void settle();

    OpenImage* image() const { return image_.get(); }
    Document* document() const { return image_ ? &image_->document() : nullptr; }
    FolderModel& folder() { return folder_; }

    /// Of the image that was last asked for, even if that could not be read.
    int row() const { return folder_.rowOf(wanted_); }

    const SolveSettings& settings() const { return settings_; }
    void setModel(const std::string& name);
    void setMethod(Method method);
    void setTemperatureFactor(float factor);

signals:
    /// The old image still exists, but is about to go.
    void imageChanged();

private:
    void show(const Path& path, const std::shared_ptr<const Pyramid>& pyramid);
    void applySettings();

    SolveSettings settings_;
    FolderModel folder_;
    std::unique_ptr<OpenImage> image_;
    Path wanted_;
};

}  // namespace tapcut
