#pragma once

#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>
#include <QThreadPool>

#include "ui/document/folder_jobs.h"
#include "ui/panels/loss_curve.h"

namespace tapcut {

/// Trains a model in the background, and is accepted if the person wants to use it.
class TrainingDialog : public QDialog {
    Q_OBJECT

public:
    /// `folder` is the open one, or empty. `start` names a built-in model.
    TrainingDialog(const Path& folder, std::string start, QWidget* parent);
    ~TrainingDialog() override;

    /// Of the last training that came to its end, whether or not the dialog was accepted.
    const TrainingOutcome& outcome() const { return outcome_; }

    /// While training, stops that and stays open.
    void reject() override;

private:
    void chooseSource();
    void start();
    void finish(const TrainingOutcome& outcome, const QString& error);
    void showState(bool training);

    QComboBox* source_;
    QComboBox* prompt_;
    LossCurve* curve_;
    QProgressBar* progress_;
    QLabel* report_;
    QPushButton* train_;
    QPushButton* use_;
    QPushButton* close_;
    Path folder_;
    std::string start_;
    TrainingOutcome outcome_;
    bool training_ = false;
    std::atomic<bool> cancel_ = false;
    QThreadPool thread_;
};

}  // namespace tapcut
