#include "ui/file_commands.h"

#include <QApplication>
#include <QBuffer>
#include <QClipboard>
#include <QDateTime>
#include <QFileDialog>
#include <QInputDialog>
#include <QMimeData>
#include <QResource>
#include <QStandardPaths>

#include "core/base/mat_view.h"
#include "core/io/datasets/export.h"
#include "core/io/images/decode.h"
#include "core/io/images/encode.h"
#include "core/io/models/model_file.h"
#include "core/segment/cutout.h"
#include "ui/background_work.h"
#include "ui/panels/training_dialog.h"
#include "ui/qt_bridge.h"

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

Annotation visibleAnnotation(const Editor& editor) {
    Annotation annotation = editor.annotation();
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
    if (!isThere(path)) writeFile(path, QResource(":/sample/coffee.jpg").uncompressedData().toStdString());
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
    runWithProgress(window_, tr("Saving"), [&](const Watchers&) {
        QBuffer png;
        if (!image.save(&png, "png", kQuickPng)) throw std::bad_alloc();
        writeFile(path, png.data().toStdString());
    });
    emit opened(toQString(path));
    emit succeeded(tr("The pasted image is saved as %1.").arg(toQString(path)));
}

bool FileCommands::settle() {
    return waitWithProgress(window_, tr("Finishing the masks"), [this] {
        return workspace_.settle() && (workspace_.image() == nullptr || !workspace_.image()->solver().busy());
    });
}

bool FileCommands::settleFolder() {
    workspace_.retrySaving();
    if (!settle()) return false;
    if (!workspace_.unsavedWork().isEmpty()) throw Error(workspace_.unsavedWork().toStdString());
    return true;
}

void FileCommands::savePng(const Path& path, const std::function<Raster()>& draw) {
    if (path.empty()) return;
    runWithProgress(window_, tr("Saving"), [&](const Watchers&) { writePng(path, draw()); });
    emit succeeded(tr("Saved %1.").arg(toQString(path)));
}

Path FileCommands::askForPng(const QString& title, const char* suffix) {
    const Path image = workspace_.image()->path();
    Path path =
        askWhereToSave(window_, title, image.parent_path() / text(image.stem().string(), suffix, ".png"));
    if (path.empty()) return {};
    requirePngName(path);
    requireDistinct({path}, {image});
    if (isThere(annotationPathOf(path)))
        throw FileError(path, "is an annotated image, and would be overwritten. Choose another name.");
    return path;
}

void FileCommands::exportMask() {
    if (!settle()) return;
    const Annotation annotation = visibleAnnotation(*workspace_.editor());
    savePng(askForPng(tr("Export the mask"), "_mask"), [&] {
        return annotation.classes.size() == 1 ? maskImage(classPlane(annotation))
                                              : classImage(classPlane(annotation));
    });
}

void FileCommands::exportProbability() {
    if (!settle()) return;
    const ProbabilityMap map = workspace_.image()->solver().probability();
    if (map.empty())
        throw Error(
            "A probability map belongs to the object being edited. Prompt one, or click one in the list.");
    const cv::Rect whole({}, workspace_.editor()->size());
    savePng(askForPng(tr("Export the probability map"), "_probability"),
            [&] { return probabilityImage(map.over(whole)); });
}

cv::Mat1b FileCommands::cutoutMask() const {
    cv::Mat1b mask = classPlane(visibleAnnotation(*workspace_.editor()));
    if (cv::countNonZero(mask) == 0)
        throw Error("There is nothing to cut out yet. Brush an object, or draw a box around it.");
    return mask;
}

void FileCommands::exportCutout() {
    if (!settle()) return;
    const cv::Mat1b mask = cutoutMask();
    const cv::Mat3b pixels = workspace_.image()->image()->pixels();
    savePng(askForPng(tr("Export the cut-out"), "_cutout"),
            [&] { return transparentImage(cutout(pixels, mask)); });
}

void FileCommands::copyCutout() {
    if (!settle()) return;
    const cv::Mat1b mask = cutoutMask();
    const cv::Mat4b whole = cutout(workspace_.image()->image()->pixels(), mask);
    QApplication::clipboard()->setImage(toQImage(whole(grown(cv::boundingRect(mask), 8) & bounds(whole))));
    emit succeeded(tr("Copied the cut-out."));
}

void FileCommands::exportDataset(DatasetFormat format) {
    if (!settleFolder()) return;
    const Path folder = startFolder();
    Problems problems;
    std::optional<Dataset> dataset;
    const auto read = [&](const Watchers&) {
        dataset.emplace(DatasetPaths{.source = folder, .isTapcutFolder = true}, PromptPaths(), problems);
    };
    if (!runWithProgress(window_, tr("Reading the annotations"), read)) return;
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
            objects = tapcut::exportDataset(*dataset, output, format, {*scale, false, watchers}).objects;
        })) {
        QString message = tr("Exported %1 in %2 to %3.")
                              .arg(counted(objects, "object").c_str(),
                                   counted(dataset->size(), "image").c_str(), toQString(output));
        for (const std::string& note : dataset->catalog().notes)
            message += " " + QString::fromStdString(note);
        emit noticed(message);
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
    if (!settleFolder()) return;
    const QString source =
        fromFile ? QFileDialog::getOpenFileName(window_, tr("Import a COCO file"), toQString(startFolder()),
                                                "*.json")
                 : QFileDialog::getExistingDirectory(
                       window_, tr("Import a folder of masks, or of labelme, VOC or YOLO annotations"),
                       toQString(startFolder()));
    if (source.isEmpty()) return;
    FolderOutcome outcome;
    const std::vector<Path> images = workspace_.folder().images();
    const bool asScene = workspace_.editor()->sceneMode();
    runWithProgress(window_, tr("Importing"), [&](const Watchers& watchers) {
        outcome = importAnnotations(images, source.toStdString(), asScene, watchers);
    });
    workspace_.relist(false);
    report(tr("Imported annotations for %1 of this folder."), outcome);
}

void FileCommands::chooseModel() {
    const QString path = QFileDialog::getOpenFileName(window_, tr("Open a model"), toQString(startFolder()));
    if (!path.isEmpty()) emit modelWanted(path);
}

void FileCommands::train() {
    if (!settleFolder()) return;
    const std::shared_ptr<const Model> inUse = workspace_.encoder().usable(workspace_.settings().model);
    TrainingDialog dialog(startFolder(), !inUse || inUse->asksSam() ? "default" : "classic", window_);
    const bool wanted = dialog.exec() == QDialog::Accepted;
    const QString file = toQString(dialog.outcome().file);
    if (file.isEmpty()) return;
    wanted ? emit modelWanted(file) : emit modelMade(file);
    emit noticed(tr("The model is saved as %1.").arg(file));
    if (wanted && dialog.outcome().model.automatic && workspace_.image() != nullptr) propose();
}

void FileCommands::propose() {
    const std::shared_ptr<const Model> model = workspace_.settings().model;
    if (!model->automatic)
        throw Error(
            "This model needs a prompt. Choose one that needs none in the side panel's Model list, or make "
            "one with Model > Train.");
    if (!settleFolder()) return;
    const std::vector<Path> images = workspace_.folder().images();
    const bool asScene = workspace_.editor()->sceneMode();
    FolderOutcome outcome;
    runWithProgress(window_, tr("Proposing masks"), [&](const Watchers& watchers) {
        outcome = proposeMasks(images, model, asScene, watchers);
    });
    if (outcome.written > 0) emit proposed();
    settle();  // Opening an image clears the banner.
    report(tr("Proposed masks for %1, listed with the most doubtful first. Correct them, mark them done, and "
              "train again."),
           outcome);
}

}  // namespace tapcut
