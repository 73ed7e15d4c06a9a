#pragma once

#include <QLabel>
#include <QProgressBar>
#include <QToolButton>

#include "ui/workspace.h"

namespace tapcut {

/// In the status bar: the download of the weights, or why the mask is not the pretrained network's.
class NetworkStatus : public QWidget {
    Q_OBJECT

public:
    explicit NetworkStatus(Workspace& workspace);

    void refresh();

private:
    Workspace& workspace_;
    QLabel* label_ = new QLabel;
    QProgressBar* progress_ = new QProgressBar;
    QToolButton* button_ = new QToolButton;
};

}  // namespace tapcut
