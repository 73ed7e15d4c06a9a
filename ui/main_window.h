#pragma once

#include <QActionGroup>
#include <QMainWindow>
#include <QStackedWidget>

#include "ui/canvas/canvas.h"
#include "ui/file_commands.h"
#include "ui/panels/banner.h"
#include "ui/panels/class_panel.h"
#include "ui/panels/image_list.h"
#include "ui/panels/network_status.h"
#include "ui/panels/object_panel.h"
#include "ui/panels/settings_panel.h"
#include "ui/qt_bridge.h"
#include "ui/tools/brush_tool.h"

namespace tapcut {

/// main_window.cpp lays the window out and keeps it up to date; main_window_menus.cpp makes its actions.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// `devices` may be null, and else must outlive the window.
    explicit MainWindow(Devices* devices = nullptr);
    ~MainWindow() override;

    /// These show what goes wrong in the banner.
    void open(const QString& path);
    void useModel(const QString& name);

    /// Why the GPU is not in use. Safe to call from any thread.
    void noteDevice(const QString& notice);

    Workspace& workspace() { return workspace_; }
    Highlighter& highlighter() { return highlighter_; }

protected:
    bool event(QEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    struct Command {
        const char* name;  ///< For finding the action.
        QString text;
        QList<QKeySequence> keys;
        std::function<void()> run;
        bool needsImage = true;
        const char* icon = nullptr;
    };

    QAction* addCommand(QMenu* menu, const Command& command);
    QAction* addChoice(QMenu* menu, QActionGroup* group, const Command& command);
    QAction* action(const char* name) const { return findChild<QAction*>(name); }
    void makeFileMenu();
    void makeEditMenu();
    void makeToolMenu();
    void makeViewMenu();
    void makeModelAndHelpMenus();
    void makeToolBar();
    void fitBrushTo(cv::Size image);
    void makePanels();
    void makeStatusBar();

    void attempt(const std::function<void()>& action);
    void step(int rows);
    void showImage(bool newPixels);
    void showHistory();
    /// False if the person would rather stay.
    bool finishSaving();
    void highlightImage();
    void showStatus();
    void showSolved(const Answer& answer, double milliseconds);

    Devices* devices_;
    Workspace workspace_;
    FileCommands files_;
    Highlighter highlighter_{workspace_};

    BrushSettings brush_;
    std::vector<std::unique_ptr<Tool>> tools_;
    bool brushChosen_ = false;
    bool showedImage_ = false;
    Tool* tool_ = nullptr;
    QList<QAction*> imageActions_;

    QStackedWidget* pages_ = new QStackedWidget;
    Canvas* canvas_ = new Canvas(highlighter_);
    NetworkStatus* network_ = new NetworkStatus(workspace_);
    Banner* banner_ = new Banner;
    ImageList* images_ = new ImageList(workspace_.folder());
    ClassPanel* classes_ = new ClassPanel;
    ObjectPanel* objects_ = new ObjectPanel;
    SettingsPanel* settings_ = new SettingsPanel;
    QSlider* brushSize_ = new QSlider(Qt::Horizontal);
    QLabel* hint_ = new QLabel;
    QLabel* position_ = new QLabel;
    QLabel* timing_ = new QLabel;
};

}  // namespace tapcut
