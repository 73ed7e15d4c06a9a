// What the File and Model menus do beyond opening. Each asks what it needs to, and throws Error.
#pragma once

#include <QWidget>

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
    void proposed();
    void succeeded(const QString& message);
    void noticed(const QString& message);

private:
    Path startFolder() const;
    Path askForPng(const QString& title, const char* suffix);
    QImage cutoutImage(bool trimmed);
    void report(const QString& summary, const FolderOutcome& outcome);

    Workspace& workspace_;
    QWidget* window_;
};

}  // namespace tapcut
