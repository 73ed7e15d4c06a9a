#include "ui/main_window.h"

#include <QApplication>
#include <QBoxLayout>
#include <QCloseEvent>
#include <QDockWidget>
#include <QFileInfo>
#include <QMessageBox>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QStatusBar>

#include "ui/panels/welcome_page.h"
#include "ui/theme.h"

namespace tapcut {
namespace {

constexpr int kMessageMs = 6000;
constexpr int kRecentFiles = 10;

QDockWidget* makeDock(const QString& title, const char* name, QWidget* content) {
    auto* dock = new QDockWidget(title);
    dock->setObjectName(name);
    dock->setFeatures(QDockWidget::DockWidgetClosable);
    dock->setTitleBarWidget(new QWidget);
    dock->setWidget(content);
    return dock;
}

}  // namespace

MainWindow::MainWindow(Devices* devices) : devices_(devices), workspace_(devices), files_(workspace_, this) {
    setWindowIcon(lineIcon("tapcut"));
    setAcceptDrops(true);
    makePanels();
    makeFileMenu();
    makeEditMenu();
    makeToolMenu();
    makeViewMenu();
    makeModelAndHelpMenus();
    makeToolBar();
    makeStatusBar();
    pages_->addWidget(makeWelcomePage({action("open"), action("open folder"), action("sample")}));
    pages_->addWidget(canvas_);

    connect(&workspace_, &Workspace::imageChanged, this, &MainWindow::showImage);
    connect(canvas_, &Canvas::statusChanged, this, &MainWindow::showStatus);
    connect(&files_, &FileCommands::opened, this, &MainWindow::open);
    connect(&files_, &FileCommands::modelWanted, this, &MainWindow::useModel);
    connect(&files_, &FileCommands::noticed, banner_, &Banner::tell);
    connect(&files_, &FileCommands::succeeded, this,
            [this](const QString& message) { statusBar()->showMessage(message, kMessageMs); });
    connect(&files_, &FileCommands::proposed, this, [this] {
        action("by doubt")->setChecked(true);
        attempt([&] {
            workspace_.reload(true);
            workspace_.openRow(0);
        });
    });

    const QSettings saved;
    resize(QSize(1360, 860).boundedTo(screen()->availableSize() * 0.94));
    restoreGeometry(saved.value("geometry").toByteArray());
    restoreState(saved.value("layout").toByteArray());
    showImage();
}

MainWindow::~MainWindow() {
    // The widgets outlive the members that they point to.
    canvas_->disconnect(this);
    canvas_->setImage(nullptr);
    delete pages_;
    delete images_;
    classes_->setDocument(nullptr);
    objects_->setDocument(nullptr);
}

void MainWindow::makePanels() {
    auto* centre = new QWidget;
    auto* stack = new QVBoxLayout(centre);
    stack->setContentsMargins({});
    stack->setSpacing(0);
    stack->addWidget(banner_);
    stack->addWidget(pages_, 1);
    setCentralWidget(centre);

    auto* side = new QWidget;
    auto* column = new QVBoxLayout(side);
    column->addWidget(classes_, 2);
    column->addWidget(objects_, 3);
    column->addWidget(settings_);
    addDockWidget(Qt::LeftDockWidgetArea, makeDock(tr("Image list"), "images", images_));
    addDockWidget(Qt::RightDockWidgetArea, makeDock(tr("Side panel"), "side", side));

    connect(images_, &QListView::pressed, this,
            [this](const QModelIndex& index) { step(index.row() - workspace_.row()); });
    connect(settings_, &SettingsPanel::modelChosen, this, [this] { useModel(settings_->modelName()); });
    connect(settings_, &SettingsPanel::methodChosen, this,
            [this] { workspace_.setMethod(settings_->method()); });
    connect(settings_, &SettingsPanel::temperatureMoved, this,
            [this] { workspace_.setTemperatureFactor(settings_->temperatureFactor()); });
    connect(settings_, &SettingsPanel::lookChanged, this,
            [this] { canvas_->setLook(settings_->adjusted(canvas_->look())); });
}

void MainWindow::makeStatusBar() {
    hint_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    timing_->setObjectName("timing");
    position_->setObjectName("position");
    statusBar()->addWidget(hint_, 1);
    for (QLabel* label : {position_, timing_}) {
        label->setContentsMargins(8, 0, 8, 0);
        statusBar()->addPermanentWidget(label);
    }
}

void MainWindow::attempt(const std::function<void()>& action) {
    try {
        action();
    } catch (const std::bad_alloc&) {
        banner_->tell(tr("Memory ran out. Close other programs, or use a smaller image."));
    } catch (const std::exception& error) {
        banner_->tell(QString::fromUtf8(error.what()));
    }
}

void MainWindow::open(const QString& path) {
    QApplication::setOverrideCursor(Qt::WaitCursor);
    attempt([&] {
        workspace_.open(path.toStdString());
        action("by doubt")->setChecked(false);
        QSettings saved;
        QStringList recent = saved.value("recent").toStringList();
        recent.prepend(QFileInfo(path).absoluteFilePath());
        recent.removeDuplicates();
        saved.setValue("recent", recent.mid(0, kRecentFiles));
    });
    QApplication::restoreOverrideCursor();
}

void MainWindow::useModel(const QString& name) {
    attempt([&] {
        workspace_.setModel(name.toStdString());
        settings_->chooseModel(name);
    });
}

void MainWindow::noteDevice(const QString& notice) {
    QMetaObject::invokeMethod(this, [this, notice] {
        timing_->setToolTip(notice);
        statusBar()->showMessage(notice, kMessageMs);
    });
}

void MainWindow::step(int rows) {
    if (rows != 0) attempt([&] { workspace_.openRow(workspace_.row() + rows); });
    images_->setCurrentIndex(workspace_.folder().index(workspace_.row()));
}

void MainWindow::showImage() {
    OpenImage* image = workspace_.image();
    Document* document = workspace_.document();
    pages_->setCurrentIndex(image != nullptr ? 1 : 0);
    canvas_->setImage(image);
    classes_->setDocument(document);
    objects_->setDocument(document);
    for (QAction* action : imageActions_) action->setEnabled(image != nullptr);
    undoGroup_.setActiveStack(image != nullptr ? &document->undoStack() : nullptr);
    timing_->clear();
    showStatus();
    if (image == nullptr) return setWindowTitle("tapcut");
    const QString place = tr(" (%1 of %2)").arg(workspace_.row() + 1).arg(workspace_.folder().rowCount());
    setWindowTitle(toQString(document->path().filename()) + (workspace_.row() >= 0 ? place : "") +
                   " — tapcut");
    images_->setCurrentIndex(workspace_.folder().index(workspace_.row()));
    banner_->tell(image->notice());
    canvas_->setFocus();
    fitBrushTo(document->size());
    connect(image, &OpenImage::noticed, banner_, &Banner::tell);
    connect(&image->solver(), &LiveSolver::failed, banner_, &Banner::tell);
    connect(&image->solver(), &LiveSolver::solved, this, &MainWindow::showSolved);
}

void MainWindow::showStatus() {
    const Document* document = workspace_.document();
    if (document == nullptr) return hint_->setText(tr("Open an image, or a folder of them."));
    action("done")->setChecked(document->done());
    action(document->sceneMode() ? "scene" : "objects")->setChecked(true);
    const bool editing = document->current() != nullptr || document->sceneMode();
    const QString review = editing ? tr("Paint where it is wrong") : tr("Select an object (V) to correct it");
    hint_->setText(document->isProposal()
                       ? tr("This is a proposal. %1, or mark the image done (Ctrl+Enter).").arg(review)
                       : tool_->hint(*document));
    QStringList parts;
    if (const std::optional<cv::Point> pixel = canvas_->hoveredPixel())
        parts << tr("x %1, y %2").arg(pixel->x).arg(pixel->y);
    if (const std::optional<float> value = canvas_->hoveredValue(workspace_.image()->solver().probability()))
        parts << tr("object %1%").arg(qRound(100 * *value));
    parts << tr("zoom %1%").arg(qRound(100 * canvas_->scale()));
    position_->setText(parts.join("   "));
}

void MainWindow::showSolved(const SolveOutcome& outcome) {
    if (!outcome.maps) return;
    if (outcome.mostlyCovered)
        statusBar()->showMessage(
            tr("Other objects cover this one, and they are protected. Hide them to draw over them."),
            kMessageMs);
    settings_->showTemperature(outcome.temperature);
    timing_->setText(tr("%1, %2, %3 ms")
                         .arg(nameOf(outcome.summary.method).title,
                              outcome.summary.onGpu ? QString::fromStdString(devices_->gpuName()) : "CPU")
                         .arg(qRound(outcome.milliseconds)));
}

bool MainWindow::event(QEvent* event) {
    if (event->type() == QEvent::WindowActivate) {
        // Not at once: a command may be about to go on after its dialog.
        QTimer::singleShot(0, this, [this] {
            if (QApplication::activeModalWidget() != nullptr || workspace_.image() == nullptr ||
                !workspace_.image()->shouldReload())
                return;
            attempt([&] { workspace_.reload(action("by doubt")->isChecked()); });
        });
    }
    return QMainWindow::event(event);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (workspace_.image() != nullptr && !workspace_.image()->settle()) {
        QMessageBox question(QMessageBox::Warning, "tapcut", workspace_.image()->notice(),
                             QMessageBox::Discard | QMessageBox::Cancel, this);
        question.setTextFormat(Qt::PlainText);
        question.setDefaultButton(QMessageBox::Cancel);
        if (question.exec() != QMessageBox::Discard) return event->ignore();
    }
    QSettings saved;
    saved.setValue("geometry", saveGeometry());
    saved.setValue("layout", saveState());
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (event->mimeData()->urls().value(0).isLocalFile()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
    open(event->mimeData()->urls().value(0).toLocalFile());
}

}  // namespace tapcut
