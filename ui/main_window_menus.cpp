#include <QApplication>
#include <QDockWidget>
#include <QMenuBar>
#include <QMessageBox>
#include <QSettings>
#include <QToolButton>

#include "ui/main_window.h"
#include "ui/panels/cache_dialog.h"
#include "ui/theme.h"
#include "ui/tools/box_tool.h"
#include "ui/tools/polygon_tool.h"
#include "ui/tools/select_tool.h"

namespace tapcut {
namespace {

constexpr std::array kBrushSizes = {1,  2,  3,  5,  7,   9,   12,  16,  21,  28,
                                    37, 50, 65, 85, 110, 150, 200, 270, 360, 500};

QList<QKeySequence> keysOf(std::initializer_list<const char*> names) {
    return {names.begin(), names.end()};
}

QString keyTable() {
    QString rows;
    for (const auto& [what, keys] : {std::pair{"Object, background", "left, right button; X swaps"},
                                     {"Brush, eraser, pixel brush", "B, E, F"},
                                     {"Box, polygon, select", "R, P, V"},
                                     {"Brush size", "[ and ]"},
                                     {"Larger, smaller reading of a click", "Tab, Shift+Tab"},
                                     {"Accept the object", "Enter"},
                                     {"Class", "1 to 9"},
                                     {"Pan", "middle button, or Space and drag"},
                                     {"Zoom", "wheel or pinch; Ctrl+0 fits, Ctrl+1 is 100%"},
                                     {"Next view", "M"},
                                     {"Hide the overlay", "hold H"},
                                     {"Previous, next image", "A, D, PageUp, PageDown"},
                                     {"Done, and on to the next", "Ctrl+Enter"}}) {
        rows += QString(
                    "<tr><td style='white-space:nowrap'>%1</td><td "
                    "style='white-space:nowrap'><b>%2</b></td></tr>")
                    .arg(what, keys);
    }
    return "<table cellspacing=8>" + rows + "</table>";
}

}  // namespace

QAction* MainWindow::addCommand(QMenu* menu, const Command& command) {
    auto* made = new QAction(command.text, this);
    made->setObjectName(command.name);
    made->setShortcuts(command.keys);
    if (command.icon != nullptr) made->setIcon(lineIcon(command.icon));
    if (!command.keys.empty())
        made->setToolTip(
            QString("%1 (%2)").arg(made->toolTip(), command.keys.front().toString(QKeySequence::NativeText)));
    connect(made, &QAction::triggered, this, [this, command] {
        if (!command.needsImage || !workspace_.navigating()) attempt(command.run);
    });
    if (command.needsImage) imageActions_ << made;
    (menu != nullptr ? static_cast<QWidget*>(menu) : this)->addAction(made);
    return made;
}

QAction* MainWindow::addChoice(QMenu* menu, QActionGroup* group, const Command& command) {
    QAction* made = group->addAction(addCommand(menu, command));
    made->setCheckable(true);
    return made;
}

void MainWindow::makeFileMenu() {
    const auto standard = QKeySequence::keyBindings;
    QMenu* menu = menuBar()->addMenu(tr("&File"));
    addCommand(menu, {"open", tr("&Open an image…"), standard(QKeySequence::Open),
                      [this] { files_.chooseImage(); }, false, "open"});
    addCommand(menu, {"open folder", tr("Open a &folder…"), keysOf({"Ctrl+Shift+O"}),
                      [this] { files_.chooseFolder(); }, false});
    addCommand(menu, {"sample", tr("Try the sample photograph"), {}, [this] { files_.openSample(); }, false});
    QMenu* recent = menu->addMenu(tr("Open &recent"));
    connect(menu, &QMenu::aboutToShow, this, [this, recent] {
        recent->clear();
        for (const QString& path : QSettings().value("recent").toStringList())
            recent->addAction(QString(path).replace("&", "&&"), this, [this, path] { open(path); });
        recent->setEnabled(!recent->isEmpty());
    });
    menu->addSeparator();
    addCommand(menu, {"previous", tr("&Previous image"), keysOf({"A", "PgUp"}), [this] { step(-1); }, false,
                      "previous"});
    addCommand(menu,
               {"next", tr("&Next image"), keysOf({"D", "PgDown"}), [this] { step(1); }, false, "next"});
    addCommand(menu, {"done",
                      tr("&Done"),
                      {},
                      [this] { workspace_.editor()->setDone(action("done")->isChecked()); },
                      true,
                      "accept"})
        ->setCheckable(true);
    action("done")->setIconVisibleInMenu(false);  // It would look like the check mark.
    action("done")->setToolTip(tr("This image is finished (Ctrl+Enter also goes on to the next)"));
    addCommand(menu,
               {"done and next", tr("Done, and next image"), keysOf({"Ctrl+Return", "Ctrl+Enter"}), [this] {
                    workspace_.editor()->setDone(true);
                    step(1);
                }});
    menu->addSeparator();
    addCommand(menu, {"export mask", tr("Export the &mask…"),
                      standard(QKeySequence::Save) + keysOf({"Ctrl+E"}), [this] { files_.exportMask(); }});
    addCommand(menu, {"export cutout", tr("Export the &cut-out…"), keysOf({"Ctrl+Shift+E"}),
                      [this] { files_.exportCutout(); }});
    addCommand(menu, {"export probability", tr("Export the probability map…"), {}, [this] {
                          files_.exportProbability();
                      }});
    QMenu* exports = menu->addMenu(tr("&Export the folder as"));
    for (int index = 0; const QString& title : {tr("Masks…"), tr("Pascal VOC…"), tr("COCO…"), tr("YOLO…"),
                                                tr("labelme…"), tr("Measurements (CSV)…")}) {
        addCommand(exports, {kExportFormatNames[index], title, {}, [this, index] {
                                 files_.exportDataset(static_cast<DatasetFormat>(index));
                             }});
        ++index;
    }
    QMenu* imports = menu->addMenu(tr("&Import annotations from"));
    addCommand(imports, {"import folder", tr("Masks, labelme, Pascal VOC or YOLO…"), {}, [this] {
                             files_.importDataset(false);
                         }});
    addCommand(imports, {"import coco", tr("A COCO file…"), {}, [this] { files_.importDataset(true); }});
    menu->addSeparator();
    addCommand(menu, {"quit", tr("&Quit"), keysOf({"Ctrl+Q"}), [this] { close(); }, false});
}

void MainWindow::makeEditMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&Edit"));
    addCommand(menu, {"undo", tr("&Undo"), QKeySequence::keyBindings(QKeySequence::Undo),
                      [this] { workspace_.editor()->undo(); }, true, "undo"});
    addCommand(menu, {"redo", tr("&Redo"), QKeySequence::keyBindings(QKeySequence::Redo),
                      [this] { workspace_.editor()->redo(); }, true, "redo"});
    menu->addSeparator();
    addCommand(menu, {"copy", tr("&Copy the cut-out"), QKeySequence::keyBindings(QKeySequence::Copy),
                      [this] { files_.copyCutout(); }});
    addCommand(menu, {"paste", tr("&Paste an image"), QKeySequence::keyBindings(QKeySequence::Paste),
                      [this] { files_.paste(); }, false});
    menu->addSeparator();
    const auto withCurrent = [this](void (Editor::*edit)(int)) {
        return [this, edit] {
            if (const AnnotatedObject* current = workspace_.editor()->current())
                (workspace_.editor()->*edit)(current->id);
        };
    };
    addCommand(menu,
               {"accept", tr("&Accept the object\tEnter"), {}, [this] { workspace_.editor()->accept(); }});
    addCommand(menu, {"snap", tr("&Snap the object to edges"), keysOf({"S"}), withCurrent(&Editor::snap)});
    addCommand(menu,
               {"rename", tr("Re&name the object…"), keysOf({"F2"}), [this] { objects_->renameCurrent(); }});
    addCommand(menu, {"delete", tr("&Delete the object"), keysOf({"Del"}), withCurrent(&Editor::remove)});
    addCommand(menu, {"delete all", tr("Delete a&ll objects"), keysOf({"Ctrl+Del"}),
                      [this] { workspace_.editor()->removeAll(); }});
    for (size_t index = 0; index < 9; ++index) {
        addCommand(nullptr, {"class", {}, {QKeySequence(QString::number(index + 1))}, [this, index] {
                                 Editor& editor = *workspace_.editor();
                                 if (index < editor.classes().size())
                                     editor.chooseClass(editor.classes()[index].id);
                             }});
    }
}

void MainWindow::showHistory() {
    // In the order of Edit.
    static const QStringList titles = {tr("the stroke"),
                                       tr("erasing"),
                                       tr("fixing pixels"),
                                       tr("the box or polygon"),
                                       tr("the step between part and whole"),
                                       tr("accepting"),
                                       tr("the change of class"),
                                       tr("renaming"),
                                       tr("hiding"),
                                       tr("showing"),
                                       tr("deleting"),
                                       tr("deleting all"),
                                       tr("snapping"),
                                       tr("solving again"),
                                       tr("adding the class"),
                                       tr("editing the class"),
                                       tr("deleting the class"),
                                       tr("marking as done"),
                                       tr("marking as not done"),
                                       tr("reloading")};
    const Editor* editor = workspace_.editor();
    for (const auto& [name, words, next] : {std::tuple{"undo", tr("&Undo %1"), &Editor::undoable},
                                            {"redo", tr("&Redo %1"), &Editor::redoable}}) {
        const std::optional<Edit> edit = editor != nullptr ? (editor->*next)() : std::nullopt;
        action(name)->setEnabled(edit.has_value());
        action(name)->setText(words.arg(edit ? titles[static_cast<int>(*edit)] : "").trimmed());
    }
}

void MainWindow::makeToolMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&Tools"));
    auto* group = new QActionGroup(this);
    const auto addTool = [&](const char* name, const QString& title, const char* key,
                             std::unique_ptr<Tool> made) {
        Tool* tool = tools_.emplace_back(std::move(made)).get();
        addChoice(menu, group,
                  {name, title, keysOf({key}),
                   [this, tool] { canvas_->setTool(tool_ = tool, tools_[1].get()); }, false, name});
    };
    addTool("brush", tr("Brush"), "B", std::make_unique<BrushTool>(Stroke::Kind::Mark, brush_));
    addTool("eraser", tr("Erase"), "E", std::make_unique<BrushTool>(Stroke::Kind::Erase, brush_));
    addTool("box", tr("Box"), "R", std::make_unique<BoxTool>());
    addTool("polygon", tr("Polygon"), "P", std::make_unique<PolygonTool>());
    addTool("pixels", tr("Pixels"), "F", std::make_unique<BrushTool>(Stroke::Kind::Fix, brush_));
    addTool("select", tr("Select"), "V", std::make_unique<SelectTool>());
    action("pixels")->setToolTip(tr("Fix pixels of the mask directly, without solving (F)"));
    action("brush")->trigger();
    menu->addSeparator();
    addCommand(menu, {"smaller", tr("Smaller brush"), keysOf({"["}),
                      [this] { brushSize_->triggerAction(QSlider::SliderSingleStepSub); }});
    addCommand(menu, {"larger", tr("Larger brush"), keysOf({"]"}),
                      [this] { brushSize_->triggerAction(QSlider::SliderSingleStepAdd); }});
    addCommand(menu, {"swap", tr("Swap object and background"), keysOf({"X"}),
                      [this] {
                          brush_.swapped = !brush_.swapped;
                          canvas_->update();
                          showStatus();
                      }})
        ->setCheckable(true);
    addCommand(menu, {"whole", tr("From part to whole"), keysOf({"Tab"}), [this] { highlighter_.step(1); }});
    addCommand(menu,
               {"part", tr("From whole to part"), keysOf({"Shift+Tab"}), [this] { highlighter_.step(-1); }});
    menu->addSeparator();
    auto* modes = new QActionGroup(this);
    addChoice(menu, modes,
              {"objects", tr("Objects"), {}, [this] { workspace_.editor()->setSceneMode(false); }})
        ->setToolTip(tr("One object at a time, against everything else"));
    addChoice(menu, modes, {"scene", tr("Scene"), {}, [this] { workspace_.editor()->setSceneMode(true); }})
        ->setToolTip(tr("Every pixel takes a class, and all classes' strokes compete"));
    action("objects")->setChecked(true);
}

void MainWindow::makeViewMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&View"));
    auto* views = new QActionGroup(this);
    views->setObjectName("views");
    for (int index = 0; const auto& [name, title] : {std::pair{"mask", tr("Mask")},
                                                     {"outline", tr("Outline")},
                                                     {"probability", tr("Probability")},
                                                     {"doubt", tr("Doubt")},
                                                     {"cutout", tr("Cut-out")}}) {
        addChoice(menu, views,
                  {name,
                   title,
                   {QKeySequence(QString("Alt+%1").arg(index + 1))},
                   [this, index] {
                       Look look = canvas_->look();
                       look.mode = static_cast<ViewMode>(index);
                       canvas_->setLook(look);
                       QSettings().setValue("view", index);
                   },
                   false});
        ++index;
    }
    views->actions().value(QSettings().value("view", -1).toInt(), action("probability"))->trigger();
    addCommand(
        menu,
        {"next view", tr("Next view"), keysOf({"M"}), [views] {
             views
                 ->actions()[(views->actions().indexOf(views->checkedAction()) + 1) % views->actions().size()]
                 ->trigger();
         }});
    addCommand(menu, {"highlight",
                      tr("&Light up the object under the pointer"),
                      {},
                      [this] {
                          Look look = canvas_->look();
                          look.highlights = action("highlight")->isChecked();
                          canvas_->setLook(look);
                          QSettings().setValue("highlight", look.highlights);
                      },
                      false})
        ->setCheckable(true);
    action("highlight")->setChecked(true);
    if (!QSettings().value("highlight", true).toBool()) action("highlight")->trigger();
    menu->addSeparator();
    addCommand(menu, {"fit", tr("&Fit the image"), keysOf({"Ctrl+0"}), [this] { canvas_->fit(); }});
    addCommand(menu,
               {"actual size", tr("&Actual size"), keysOf({"Ctrl+1"}), [this] { canvas_->setScale(1); }});
    addCommand(menu, {"zoom in", tr("Zoom &in"), keysOf({"Ctrl++", "Ctrl+="}),
                      [this] { canvas_->setScale(canvas_->scale() * 1.5); }});
    addCommand(menu, {"zoom out", tr("Zoom &out"), keysOf({"Ctrl+-"}),
                      [this] { canvas_->setScale(canvas_->scale() / 1.5); }});
    menu->addSeparator();
    addCommand(menu, {"by doubt",
                      tr("Most doubtful images first"),
                      {},
                      [this] { workspace_.relist(action("by doubt")->isChecked()); }})
        ->setCheckable(true);
    for (const QDockWidget* dock : findChildren<QDockWidget*>()) menu->addAction(dock->toggleViewAction());
    QMenu* themeMenu = menu->addMenu(tr("&Theme"));
    auto* themes = new QActionGroup(this);
    for (int index = 0; const QString& title : {tr("System"), tr("Light"), tr("Dark")}) {
        addChoice(themeMenu, themes,
                  {"theme",
                   title,
                   {},
                   [index] {
                       applyTheme(static_cast<Theme>(index));
                       QSettings().setValue("theme", index);
                   },
                   false});
        ++index;
    }
    themes->actions().value(QSettings().value("theme").toInt(), themes->actions().front())->trigger();
}

void MainWindow::makeModelAndHelpMenus() {
    QMenu* model = menuBar()->addMenu(tr("&Model"));
    addCommand(model, {"train", tr("&Train…"), keysOf({"Ctrl+T"}), [this] { files_.train(); }, false});
    addCommand(model,
               {"propose", tr("&Propose masks for the remaining images"), {}, [this] { files_.propose(); }});
    addCommand(model, {"open model", tr("&Open a model…"), {}, [this] { files_.chooseModel(); }, false});
    addCommand(model, {"cache", tr("&Weights and cache…"), {}, [this] { showCacheDialog(this); }, false});
    QMenu* help = menuBar()->addMenu(tr("&Help"));
    addCommand(help,
               {"keys", tr("&Keys"), keysOf({"F1"}),
                [this] {
                    QMessageBox(QMessageBox::NoIcon, tr("Keys"), keyTable(), QMessageBox::Close, this).exec();
                },
                false});
    addCommand(help, {"about",
                      tr("&About tapcut"),
                      {},
                      [this] {
                          QMessageBox::about(this, tr("About tapcut"),
                                             tr("<h3>tapcut %1</h3><p>Interactive image segmentation. Free "
                                                "software under the GNU GPL, version 3 or later.</p>"
                                                "<p>The sample photograph is by Rachel Michetti (CC0).</p>")
                                                 .arg(QApplication::applicationVersion()));
                      },
                      false});
}

/// Until the person picks a size, the brush looks the same on an image of any size.
void MainWindow::fitBrushTo(cv::Size image) {
    const int wanted = std::clamp(std::max(image.width, image.height) / 70, 3, kBrushSizes.back());
    if (!brushChosen_)
        brushSize_->setValue(
            static_cast<int>(std::ranges::lower_bound(kBrushSizes, wanted) - kBrushSizes.begin()));
}

void MainWindow::makeToolBar() {
    QToolBar* bar = addToolBar(tr("Tools"));
    bar->setObjectName("tools");
    bar->setMovable(false);
    bar->setIconSize({20, 20});
    bar->toggleViewAction()->setVisible(false);
    const auto add = [&](std::initializer_list<const char*> names, Qt::ToolButtonStyle style) {
        for (const char* name : names) {
            bar->addAction(action(name));
            qobject_cast<QToolButton*>(bar->widgetForAction(action(name)))->setToolButtonStyle(style);
        }
        bar->addSeparator();
    };
    add({"undo", "redo"}, Qt::ToolButtonIconOnly);
    add({"brush", "eraser", "box", "polygon", "pixels", "select"}, Qt::ToolButtonTextBesideIcon);

    auto* sizeLabel = new QLabel;
    sizeLabel->setObjectName("brush size");
    sizeLabel->setFixedWidth(fontMetrics().horizontalAdvance(" 500 px "));
    brushSize_->setRange(0, static_cast<int>(kBrushSizes.size()) - 1);
    brushSize_->setPageStep(2);
    brushSize_->setFixedWidth(80);
    brushSize_->setFocusPolicy(Qt::NoFocus);
    brushSize_->setToolTip(tr("Brush size ([ and ])"));
    connect(brushSize_, &QSlider::valueChanged, this, [this, sizeLabel](int index) {
        brush_.size = kBrushSizes[index];
        sizeLabel->setText(tr(" %1 px").arg(brush_.size));
        canvas_->update();
    });
    brushSize_->setValue(static_cast<int>(std::ranges::find(kBrushSizes, brush_.size) - kBrushSizes.begin()));
    connect(brushSize_, &QSlider::actionTriggered, this, [this] { brushChosen_ = true; });
    bar->addWidget(brushSize_);
    bar->addWidget(sizeLabel);
    bar->addSeparator();
    add({"objects", "scene"}, Qt::ToolButtonTextOnly);
    add({"mask", "outline", "probability", "doubt", "cutout"}, Qt::ToolButtonTextOnly);
    add({"done"}, Qt::ToolButtonTextBesideIcon);
    bar->addActions({action("previous"), action("next")});
}

}  // namespace tapcut
