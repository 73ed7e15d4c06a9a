#include "ui/panels/network_status.h"

#include <QBoxLayout>

namespace tapcut {

NetworkStatus::NetworkStatus(Workspace& workspace) : workspace_(workspace) {
    label_->setObjectName("network status");
    button_->setObjectName("network button");
    button_->setFocusPolicy(Qt::NoFocus);
    progress_->setFixedSize(110, fontMetrics().height());
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(8, 0, 8, 0);
    for (QWidget* widget : std::initializer_list<QWidget*>{label_, progress_, button_})
        row->addWidget(widget);
    // The same height with and without the button, so that the canvas never moves.
    setFixedHeight(fontMetrics().height() + 4);

    Encoder& encoder = workspace.encoder();
    connect(&encoder, &Encoder::changed, this, &NetworkStatus::refresh);
    connect(&encoder, &Encoder::downloaded, this,
            [this](double share) { progress_->setValue(qRound(100 * share)); });
    connect(button_, &QToolButton::clicked, this, [&encoder] {
        encoder.state() == Encoder::State::Downloading ? encoder.cancelDownload() : encoder.setWanted(true);
    });
    refresh();
}

void NetworkStatus::refresh() {
    const Encoder::State state = workspace_.encoder().state();
    const Editor* editor = workspace_.editor();
    const bool downloading = state == Encoder::State::Downloading;
    const bool missing = state == Encoder::State::Missing && workspace_.settings().model->asksSam();
    const bool makeshift =
        editor != nullptr && editor->current() != nullptr && editor->showsMakeshift(*editor->current());
    if (downloading) {
        label_->setText(tr("Classic model while SAM 2.1 downloads"));
    } else if (missing) {
        label_->setText(tr("Classic model: SAM 2.1 is missing"));
    } else {
        label_->setText(makeshift ? tr("Provisional") : QString());
    }
    progress_->setVisible(downloading);
    button_->setText(downloading ? tr("Cancel") : tr("Download"));
    button_->setVisible(downloading || missing);
}

}  // namespace tapcut
