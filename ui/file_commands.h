// What the File and Model menus do beyond opening. Each asks what it needs to, and throws Error.
#pragma once

#include <QWidget>

#include "core/image/raster.h"
#include "ui/document/folder_jobs.h"
#include "ui/workspace.h"

namespace tapcut {

class FileCommands : public QObject {
    Q_OBJECT

public:
    FileCommands(Workspace& workspace, QWidget* window) : workspace_(workspace), window_(window) {}

    void chooseImage();
    void chooseFolder();
    void openSample();

    /// A pasted picture is saved to the user's pictures first, so that its annotation has a place.
    void paste();

    void exportMask();
    void exportProbability();
    void exportCutout();
    void copyCutout();
    void exportDataset(DatasetFormat format);
    void importDataset(bool fromFile);

    void chooseModel();
    void train();
    void propose();

signals:
    void opened(const QString& path);
    void modelWanted(const QString& name);
    void modelMade(const QString& name);
    void proposed();
    void succeeded(const QString& message);
    void noticed(const QString& message);

private:
    Path startFolder() const;
    Path askForPng(const QString& title, const char* suffix);
    /// Waits for the masks and their saving. False if the person cancels.
    bool settle();
    /// The same for work that reads the folder, so it throws if something could not be saved.
    bool settleFolder();
    /// The visible objects, which must not be none.
    cv::Mat1b cutoutMask() const;
    void savePng(const Path& path, const std::function<Raster()>& draw);
    void report(const QString& summary, const FolderOutcome& outcome);

    Workspace& workspace_;
    QWidget* window_;
};

}  // namespace tapcut
