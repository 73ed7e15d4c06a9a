#include "ui/main_window.h"

#include <QApplication>
#include <QBoxLayout>
#include <QCloseEvent>
#include <QDockWidget>
#include <QMessageBox>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QStatusBar>

#include "ui/background_work.h"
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

void rememberAsRecent(const QString& path) {
    QSettings saved;
    QStringList recent = saved.value("recent").toStringList();
    recent.prepend(path);
    recent.removeDuplicates();
    saved.setValue("recent", recent.mid(0, kRecentFiles));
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
    connect(&workspace_, &Workspace::edited, canvas_, &Canvas::invalidate);
    connect(&workspace_, &Workspace::edited, this, &MainWindow::showHistory);
    // Queued, because a click on a row must not rebuild the list beneath it.
    for (EditorList* list : std::initializer_list<EditorList*>{classes_, objects_})
        connect(&workspace_, &Workspace::edited, list, &EditorList::refresh, Qt::QueuedConnection);
    connect(&workspace_, &Workspace::solved, this, &MainWindow::showSolved);
    connect(&workspace_, &Workspace::noticed, banner_, &Banner::add);
    connect(&workspace_, &Workspace::noticed, this, &MainWindow::showStatus);
    connect(&workspace_, &Workspace::noticed, this, &MainWindow::highlightImage);
    connect(&workspace_, &Workspace::noticeOutdated, banner_, &Banner::withdraw);
    connect(&workspace_, &Workspace::opened, this, [this](const QString& path) {
        action("by doubt")->setChecked(false);
        rememberAsRecent(path);
    });
    connect(&highlighter_, &Highlighter::changed, this, &MainWindow::showStatus);
    connect(&files_, &FileCommands::modelMade, settings_, &SettingsPanel::offerModel);
    connect(canvas_, &Canvas::statusChanged, this, &MainWindow::showStatus);
    connect(&files_, &FileCommands::opened, this, &MainWindow::open);
    connect(&files_, &FileCommands::modelWanted, this, &MainWindow::useModel);
    connect(&files_, &FileCommands::noticed, banner_, &Banner::tell);
    connect(&files_, &FileCommands::succeeded, this,
            [this](const QString& message) { statusBar()->showMessage(message, kMessageMs); });
    connect(&files_, &FileCommands::proposed, this, [this] {
        action("by doubt")->setChecked(true);
        workspace_.relist(true, true);
    });

    const QSettings saved;
    resize(QSize(1360, 860).boundedTo(screen()->availableSize() * 0.94));
    restoreGeometry(saved.value("geometry").toByteArray());
    restoreState(saved.value("layout").toByteArray());
    showImage(true);
}

MainWindow::~MainWindow() {
    // The widgets outlive the members that they point to.
    workspace_.disconnect();
    highlighter_.disconnect();
    canvas_->disconnect(this);
    canvas_->setImage(nullptr);
    delete pages_;
    delete images_;
    delete network_;
    classes_->setEditor(nullptr);
    objects_->setEditor(nullptr);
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
    statusBar()->addPermanentWidget(network_);
    for (QLabel* label : {position_, timing_}) {
        label->setContentsMargins(8, 0, 8, 0);
        statusBar()->addPermanentWidget(label);
    }
}

void MainWindow::attempt(const std::function<void()>& action) {
    if (const QString failure = failureOf(action); !failure.isEmpty()) banner_->tell(failure);
}

void MainWindow::open(const QString& path) {
    attempt([&] { workspace_.open(path.toStdString()); });
    showStatus();
}

void MainWindow::useModel(const QString& name) {
    attempt([&] {
        workspace_.setModel(name.toStdString());
        settings_->chooseModel(name);
        showStatus();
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
    highlightImage();
    showStatus();
}

void MainWindow::highlightImage() {
    // After an image that could not be read, the canvas still shows the one before.
    const bool stays = !workspace_.navigating() && workspace_.image() != nullptr;
    const FolderModel& folder = workspace_.folder();
    images_->setCurrentIndex(
        folder.index(stays ? folder.rowOf(workspace_.image()->path()) : workspace_.row()));
}

void MainWindow::showImage(bool newPixels) {
    OpenImage* image = workspace_.image();
    Editor* editor = workspace_.editor();
    if (newPixels) {
        pages_->setCurrentIndex(image != nullptr ? 1 : 0);
        canvas_->setImage(image);
        classes_->setEditor(editor);
        objects_->setEditor(editor);
        for (QAction* action : imageActions_) action->setEnabled(image != nullptr);
        timing_->clear();
        // At the start, the notice of missing weights may come just before the first image.
        const bool first = !std::exchange(showedImage_, image != nullptr);
        banner_->tell(first ? workspace_.encoder().failure() : workspace_.unsavedWork());
    }
    showHistory();
    showStatus();
    if (image == nullptr) return setWindowTitle("tapcut");
    const QString place = tr(" (%1 of %2)").arg(workspace_.row() + 1).arg(workspace_.folder().rowCount());
    setWindowTitle(toQString(image->path().filename()) + (workspace_.row() >= 0 ? place : "") + " — tapcut");
    highlightImage();
    canvas_->setFocus();
    fitBrushTo(editor->size());
}

void MainWindow::showStatus() {
    const Editor* editor = workspace_.editor();
    canvas_->setLocked(workspace_.navigating());
    network_->refresh();
    if (workspace_.navigating()) return hint_->setText(tr("Opening…"));
    if (editor == nullptr) return hint_->setText(tr("Open an image, or a folder of them."));
    action("done")->setChecked(editor->done());
    action(editor->paintsScene() ? "scene" : "objects")->setChecked(true);
    const bool editing = editor->current() != nullptr || editor->sceneMode();
    const QString review = editing ? tr("Paint where it is wrong") : tr("Select an object (V) to correct it");
    hint_->setText(editor->isProposal()
                       ? tr("This is a proposal. %1, or mark the image done (Ctrl+Enter).").arg(review)
                       : tool_->hint(*editor));
    const bool asksSam =
        workspace_.settings().model->asksSam() && workspace_.encoder().state() == Encoder::State::Ready;
    if (const auto [place, count] = highlighter_.place(); highlighter_.offersChoice())
        hint_->setText(tr("Click to take what is lit. Tab steps between part and whole (%1 of %2).")
                           .arg(place)
                           .arg(count));
    if (asksSam && editor->loneClick() != nullptr)
        hint_->setText(tr("Tab steps between part and whole. ") + hint_->text());
    QStringList parts;
    if (const std::optional<cv::Point> pixel = canvas_->hoveredPixel())
        parts << tr("x %1, y %2").arg(pixel->x).arg(pixel->y);
    if (const std::optional<float> value = canvas_->hoveredValue(workspace_.image()->solver().probability()))
        parts << tr("object %1%").arg(qRound(100 * *value));
    parts << tr("zoom %1%").arg(qRound(100 * canvas_->scale()));
    position_->setText(parts.join("   "));
}

void MainWindow::showSolved(const Answer& answer, double milliseconds) {
    canvas_->invalidate();
    if (answer.covered)
        statusBar()->showMessage(tr("Other objects cover this place, and they are protected. Edit them, or "
                                    "hide them to draw here."),
                                 kMessageMs);
    if (answer.maps.empty()) return;
    settings_->showTemperature(answer.temperature);
    timing_->setText(tr("%1, %2, %3 ms")
                         .arg(nameOf(answer.summary.method).title,
                              answer.summary.onGpu ? QString::fromStdString(devices_->gpuName()) : "CPU")
                         .arg(qRound(milliseconds)));
}

bool MainWindow::event(QEvent* event) {
    if (event->type() == QEvent::WindowActivate) {
        // Not at once: a command may be about to go on after its dialog.
        QTimer::singleShot(0, this, [this] {
            if (QApplication::activeModalWidget() == nullptr) workspace_.refresh();
        });
    }
    return QMainWindow::event(event);
}

bool MainWindow::finishSaving() {
    while (true) {
        workspace_.retrySaving();
        if (!waitWithProgress(this, tr("Finishing the last masks, and saving them"),
                              [this] { return workspace_.settle(); }))
            return false;
        if (workspace_.unsavedWork().isEmpty()) return true;
        QMessageBox question(QMessageBox::Warning, "tapcut",
                             tr("Some of your work could not be saved. Check the permissions and the free "
                                "space, and retry, or it will be lost."),
                             QMessageBox::Retry | QMessageBox::Discard | QMessageBox::Cancel, this);
        question.setTextFormat(Qt::PlainText);
        question.setDetailedText(workspace_.unsavedWork());
        question.setDefaultButton(QMessageBox::Retry);
        const int answer = question.exec();
        if (answer != QMessageBox::Retry) return answer == QMessageBox::Discard;
    }
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (!finishSaving()) return event->ignore();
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
