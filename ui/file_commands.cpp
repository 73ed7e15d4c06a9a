#include "ui/file_commands.h"

#include <QApplication>
#include <QClipboard>
#include <QDateTime>
#include <QFileDialog>
#include <QInputDialog>
#include <QMimeData>
#include <QResource>
#include <QStandardPaths>

#include "core/base/mat_view.h"
#include "core/io/images.h"
#include "core/io/model_file.h"
#include "core/segment/cutout.h"
#include "ui/background_work.h"
#include "ui/panels/training_dialog.h"

namespace tapcut {
namespace {

Path standardFolder(QStandardPaths::StandardLocation location) {
    return QStandardPaths::writableLocation(location).toStdString();
}

Path askWhereToSave(QWidget* parent, const QString& title, const Path& suggestion) {
    const QString extension = toQString(suggestion.extension());
    QFileDialog dialog(parent, title, toQString(suggestion), "*" + extension);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix(extension);
    return dialog.exec() == QDialog::Accepted ? Path(dialog.selectedFiles().front().toStdString()) : Path();
}

Path unusedFolder(const Path& wanted) {
    Path folder = wanted;
    for (int copy = 2; isThere(folder); ++copy) folder = text(wanted.string(), "-", copy);
    return folder;
}

std::optional<Scale> askForScale(QWidget* parent) {
    for (QString label;; label = QObject::tr("Write a positive number, and then its unit.\n")) {
        bool accepted = false;
        const QString answer =
            QInputDialog::getText(parent, QObject::tr("Export measurements"),
                                  label + QObject::tr("The side of one pixel, such as 0.65 µm:"),
                                  QLineEdit::Normal, "1 px", &accepted)
                .simplified();
        if (!accepted) return {};
        const double size = answer.section(' ', 0, 0).replace(',', '.').toDouble();
        if (size > 0 && std::isfinite(size)) return Scale{size, answer.section(' ', 1).toStdString()};
    }
}

Annotation visibleAnnotation(const Document& document) {
    Annotation annotation = document.annotation();
    std::erase_if(annotation.objects, [](const AnnotatedObject& object) {
        return object.hidden || object.classId == kIgnoredClass;
    });
    return annotation;
}

}  // namespace

Path FileCommands::startFolder() const {
    return workspace_.folder().folder();
}

void FileCommands::chooseImage() {
    QStringList patterns;
    for (const std::string& extension : imageExtensions())
        patterns << QString("*%1 *%2").arg(extension.c_str(), QString(extension.c_str()).toUpper());
    const QString path =
        QFileDialog::getOpenFileName(window_, tr("Open an image"), toQString(startFolder()),
                                     tr("Images (%1);;All files (*)").arg(patterns.join(' ')), nullptr,
                                     QFileDialog::HideNameFilterDetails);
    if (!path.isEmpty()) emit opened(path);
}

void FileCommands::chooseFolder() {
    const QString path =
        QFileDialog::getExistingDirectory(window_, tr("Open a folder of images"), toQString(startFolder()));
    if (!path.isEmpty()) emit opened(path);
}

void FileCommands::openSample() {
    const Path path =
        standardFolder(QStandardPaths::GenericDataLocation) / "tapcut" / "sample" / "coffee.jpg";
    if (!isThere(path)) writeFile(path, QResource(":/sample/coffee.jpg").uncompressedData());
    emit opened(toQString(path));
}

void FileCommands::paste() {
    const QMimeData* content = QApplication::clipboard()->mimeData();
    if (content != nullptr && content->hasUrls() && content->urls().value(0).isLocalFile())
        return emit opened(content->urls().front().toLocalFile());
    const QImage image = QApplication::clipboard()->image();
    if (image.isNull()) throw Error("The clipboard holds no image. Copy one first.");
    const Path path =
        standardFolder(QStandardPaths::PicturesLocation) / "tapcut" /
        QDateTime::currentDateTime().toString("'pasted-'yyyyMMdd-HHmmss-zzz'.png'").toStdString();
    writePng(path, image);
    emit opened(toQString(path));
    emit succeeded(tr("The pasted image is saved as %1.").arg(toQString(path)));
}

Path FileCommands::askForPng(const QString& title, const char* suffix) {
    workspace_.image()->solver().finish();
    const Path image = workspace_.document()->path();
    Path path =
        askWhereToSave(window_, title, image.parent_path() / text(image.stem().string(), suffix, ".png"));
    if (path.empty()) return {};
    requirePngName(path);
    requireDistinct({path}, {whereStored(image).file});
    if (isThere(annotationPathOf(path)))
        throw FileError(path, "is an annotated image, and would be overwritten. Choose another name.");
    return path;
}

void FileCommands::exportMask() {
    const Path path = askForPng(tr("Export the mask"), "_mask");
    if (path.empty()) return;
    const Annotation annotation = visibleAnnotation(*workspace_.document());
    writePng(path, annotation.classes.size() == 1 ? maskImage(classPlane(annotation))
                                                  : classImage(classPlane(annotation)));
    emit succeeded(tr("Saved %1.").arg(toQString(path)));
}

void FileCommands::exportProbability() {
    LiveSolver& solver = workspace_.image()->solver();
    solver.finish();
    if (solver.probability().empty())
        throw Error(
            "A probability map belongs to the object being edited. Prompt one, or click one in the list.");
    const Path path = askForPng(tr("Export the probability map"), "_probability");
    if (path.empty()) return;
    const cv::Rect whole = workspace_.document()->pyramid()->bounds();
    writePng(path, probabilityImage(reframe(solver.probability(), solver.frame(), whole, whole.size(), 0)));
    emit succeeded(tr("Saved %1.").arg(toQString(path)));
}

QImage FileCommands::cutoutImage(bool trimmed) {
    workspace_.image()->solver().finish();
    const cv::Mat1b mask = classPlane(visibleAnnotation(*workspace_.document()));
    const cv::Rect used = cv::boundingRect(mask);
    if (used.empty())
        throw Error("There is nothing to cut out yet. Brush an object, or draw a box around it.");
    const cv::Mat4b whole = cutout(workspace_.document()->pyramid()->image(), mask);
    return transparentImage(trimmed ? whole(grown(used, 8) & bounds(whole)) : whole);
}

void FileCommands::exportCutout() {
    const QImage image = cutoutImage(false);
    const Path path = askForPng(tr("Export the cut-out"), "_cutout");
    if (path.empty()) return;
    writePng(path, image);
    emit succeeded(tr("Saved %1.").arg(toQString(path)));
}

void FileCommands::copyCutout() {
    QApplication::clipboard()->setImage(cutoutImage(true));
    emit succeeded(tr("Copied the cut-out."));
}

void FileCommands::exportDataset(DatasetFormat format) {
    workspace_.settle();
    const Path folder = startFolder();
    Problems problems;
    const Dataset dataset({.source = folder, .isTapcutFolder = true}, {}, problems);
    throwIfAny(problems);
    std::optional<Scale> scale = Scale();
    Path output;
    if (format == DatasetFormat::Csv) {
        scale = askForScale(window_);
        if (scale) output = askWhereToSave(window_, tr("Export measurements"), folder / "objects.csv");
    } else if (const QString parent = QFileDialog::getExistingDirectory(
                   window_, tr("Choose where to make the data set's folder"), toQString(folder));
               !parent.isEmpty()) {
        output =
            unusedFolder(Path(parent.toStdString()) / text(folder.filename().string(), "-", nameOf(format)));
    }
    if (output.empty()) return;
    int64_t objects = 0;
    if (runWithProgress(window_, tr("Exporting"), [&](const Watchers& watchers) {
            objects = dataset.exportTo(output, format, *scale, watchers);
        })) {
        emit noticed(tr("Exported %1 in %2 to %3.")
                         .arg(counted(objects, "object").c_str(), counted(dataset.size(), "image").c_str(),
                              toQString(output)));
    }
}

void FileCommands::report(const QString& summary, const FolderOutcome& outcome) {
    QString message = summary.arg(counted(outcome.written, "image").c_str());
    if (outcome.passedOver > 0)
        message += tr(" Your own work on %1 is unchanged.").arg(counted(outcome.passedOver, "image").c_str());
    for (const std::string& problem : outcome.problems) message += "\n" + QString::fromStdString(problem);
    emit noticed(message);
}

void FileCommands::importDataset(bool fromFile) {
    workspace_.settle();
    const QString source =
        fromFile ? QFileDialog::getOpenFileName(window_, tr("Import a COCO file"), toQString(startFolder()),
                                                "*.json")
                 : QFileDialog::getExistingDirectory(
                       window_, tr("Import a folder of masks, or of labelme, VOC or YOLO annotations"),
                       toQString(startFolder()));
    if (source.isEmpty()) return;
    FolderOutcome outcome;
    const std::vector<Path> images = workspace_.folder().images();
    runWithProgress(window_, tr("Importing"), [&](const Watchers& watchers) {
        outcome = importAnnotations(images, source.toStdString(), watchers);
    });
    workspace_.reload(false);
    report(tr("Imported annotations for %1 of this folder."), outcome);
}

void FileCommands::chooseModel() {
    const QString path = QFileDialog::getOpenFileName(window_, tr("Open a model"), toQString(startFolder()));
    if (!path.isEmpty()) emit modelWanted(path);
}

void FileCommands::train() {
    workspace_.settle();
    TrainingDialog dialog(startFolder(), window_);
    if (dialog.exec() != QDialog::Accepted) return;
    const std::string name =
        QDateTime::currentDateTime().toString("yyyyMMdd-HHmmss'.tapcut-model'").toStdString();
    Path path = startFolder() / name;
    const QByteArray bytes = encodeModel(dialog.model());
    Problems problems;
    if (!startFolder().empty()) collect(problems, [&] { writeFile(path, bytes); });
    if (startFolder().empty() || !problems.empty())
        writeFile(path = standardFolder(QStandardPaths::GenericDataLocation) / "tapcut" / "models" / name,
                  bytes);
    emit modelWanted(toQString(path));
    emit noticed(tr("The model is saved as %1.").arg(toQString(path)));
    if (dialog.model().automatic && workspace_.image() != nullptr) propose();
}

void FileCommands::propose() {
    const std::shared_ptr<const Model> model = workspace_.settings().model;
    if (!model->automatic)
        throw Error("This model needs a prompt. Train one for no prompt with Model > Train, or open one.");
    workspace_.settle();
    const std::vector<Path> images = workspace_.folder().images();
    const bool asScene = workspace_.document()->sceneMode();
    FolderOutcome outcome;
    runWithProgress(window_, tr("Proposing masks"), [&](const Watchers& watchers) {
        outcome = proposeMasks(images, model, asScene, watchers);
    });
    if (outcome.written > 0) emit proposed();
    report(tr("Proposed masks for %1, listed with the most doubtful first. Correct them, mark them done, and "
              "train again."),
           outcome);
}

}  // namespace tapcut
