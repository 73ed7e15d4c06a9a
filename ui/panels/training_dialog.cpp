#include "ui/panels/training_dialog.h"

#include <QFileDialog>
#include <QFormLayout>

#include "ui/qt_bridge.h"

namespace tapcut {
namespace {

constexpr int kNoPrompt = -1;
constexpr qsizetype kLongestError = 900;

QString describe(const TrainingOutcome& outcome) {
    if (outcome.heldOutImages == 0) {
        return QObject::
            tr("Trained on %1 images. With five or more that are done, some are held out to score the model.")
                .arg(outcome.trainedImages);
    }
    const bool clicks = outcome.scores.clicksTo90 > 0;
    const auto row = [&](const QString& name, const Scores& scores) {
        return QString("<tr><td>%1</td><td align=right>%2</td><td align=right>%3</td></tr>")
            .arg(name)
            .arg(scores.iou, 0, 'f', 3)
            .arg(clicks ? scores.clicksTo90 : scores.boundary, 0, 'f', 3);
    };
    return QObject::tr("Trained on %1 images, and scored on %2 held out:")
               .arg(outcome.trainedImages)
               .arg(outcome.heldOutImages) +
           QString("<table cellspacing=8><tr><th></th><th align=right>IoU</th><th align=right>%1</th></tr>")
               .arg(clicks ? QObject::tr("Clicks to 90%") : QObject::tr("Boundary")) +
           row(outcome.model.automatic ? QObject::tr("This model, with no prompt")
                                       : QObject::tr("This model"),
               outcome.scores) +
           row(outcome.model.automatic ? QObject::tr("The built-in model, given a box")
                                       : QObject::tr("The built-in model"),
               outcome.defaultScores) +
           "</table>";
}

}  // namespace

TrainingDialog::TrainingDialog(const Path& folder, std::string start, QWidget* parent)
    : QDialog(parent),
      source_(new QComboBox),
      prompt_(new QComboBox),
      curve_(new LossCurve),
      progress_(new QProgressBar),
      report_(new QLabel),
      train_(new QPushButton(tr("Train"))),
      use_(new QPushButton),
      close_(new QPushButton),
      folder_(folder),
      start_(std::move(start)) {
    setWindowTitle(tr("Train a model"));
    if (!folder.empty()) source_->addItem(tr("The done images of this folder"), toQString(folder));
    source_->addItem(tr("Another labelled folder…"));
    source_->setProperty("hasOwn", !folder.empty());
    source_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    prompt_->setObjectName("prompt");
    prompt_->addItem(tr("No prompt: propose masks by itself"), kNoPrompt);
    for (const auto& [name, gesture] : {std::pair{tr("Boxes"), Gesture::Box},
                                        {tr("Polygons"), Gesture::Polygon},
                                        {tr("Brush strokes"), Gesture::Scribbles},
                                        {tr("Clicks"), Gesture::Clicks}}) {
        prompt_->addItem(name, static_cast<int>(gesture));
    }
    progress_->setValue(0);
    report_->setObjectName("report");
    report_->setWordWrap(true);
    report_->setAlignment(Qt::AlignTop);
    report_->setMinimumHeight(7 * fontMetrics().lineSpacing());
    report_->setText(
        tr("Some tens of done images make a good model. A few Scene strokes on a few images are enough for a "
           "first one."));
    train_->setObjectName("train");
    use_->setObjectName("use");

    auto* buttons = new QHBoxLayout;
    buttons->addStretch();
    for (QPushButton* button : {close_, train_, use_}) buttons->addWidget(button);
    auto* form = new QFormLayout(this);
    form->addRow(tr("Learn from"), source_);
    form->addRow(tr("For"), prompt_);
    for (QWidget* widget : std::initializer_list<QWidget*>{curve_, progress_, report_}) form->addRow(widget);
    form->addRow(buttons);

    connect(source_, &QComboBox::activated, this, &TrainingDialog::chooseSource);
    connect(train_, &QPushButton::clicked, this, &TrainingDialog::start);
    connect(use_, &QPushButton::clicked, this, &QDialog::accept);
    connect(close_, &QPushButton::clicked, this, &TrainingDialog::reject);
    showState(false);
}

TrainingDialog::~TrainingDialog() {
    cancel_ = true;
    thread_.waitForDone();
}

void TrainingDialog::reject() {
    if (!training_) return QDialog::reject();
    cancel_ = true;
    progress_->setFormat(tr("Stopping"));
}

void TrainingDialog::chooseSource() {
    if (source_->currentData().isValid()) return;
    const QString folder = QFileDialog::getExistingDirectory(
        this, tr("A folder of masks, or of tapcut, labelme, VOC, COCO or YOLO annotations"));
    if (!folder.isEmpty()) source_->insertItem(source_->count() - 1, folder, folder);
    source_->setCurrentIndex(folder.isEmpty() ? 0 : source_->count() - 2);
}

void TrainingDialog::start() {
    chooseSource();
    if (!source_->currentData().isValid()) return;
    TrainingPlan plan{source_->currentData().toString().toStdString(),
                      source_->currentIndex() == 0 && source_->property("hasOwn").toBool(),
                      {},
                      folder_};
    if (const int gesture = prompt_->currentData().toInt(); gesture != kNoPrompt)
        plan.simulation = Simulation{static_cast<Gesture>(gesture)};
    cancel_ = false;

    curve_->clear();
    report_->clear();
    progress_->setValue(0);
    progress_->setFormat(tr("Reading the images"));
    showState(true);
    const auto showProgress = [this](const std::string& step, double share) {
        post(this, [this, step, share] {
            progress_->setValue(std::max(progress_->value(), qRound(100 * share)));
            if (!cancel_) progress_->setFormat(QString("%p% (%1)").arg(QString::fromStdString(step)));
        });
    };
    const auto showLoss = [this](const std::string& step, double loss) {
        post(this, [this, step, loss] { curve_->add(QString::fromStdString(step), loss); });
    };
    plan.start = start_;
    thread_.start([this, plan, watchers = Watchers{showProgress, showLoss, Cancel(cancel_)}] {
        TrainingOutcome outcome;
        const QString error = failureOf([&] { outcome = trainAndScore(plan, watchers); });
        post(this, [this, outcome, error] { finish(outcome, error); });
    });
}

void TrainingDialog::finish(const TrainingOutcome& outcome, const QString& error) {
    const bool succeeded = error.isEmpty() && !cancel_;
    if (!outcome.file.empty()) outcome_ = outcome;
    progress_->setValue(succeeded ? 100 : 0);
    progress_->setFormat(succeeded ? tr("Finished") : tr("Stopped"));
    report_->setTextFormat(succeeded ? Qt::RichText : Qt::PlainText);
    report_->setText(
        succeeded ? describe(outcome) +
                        tr("<p>Saved as %1.</p>").arg(toQString(outcome.file.filename()).toHtmlEscaped())
                  : error.left(kLongestError));
    showState(false);
}

void TrainingDialog::showState(bool training) {
    training_ = training;
    const bool hasModel = !training && !outcome_.file.empty();
    for (QWidget* widget : std::initializer_list<QWidget*>{source_, prompt_, train_})
        widget->setEnabled(!training);
    use_->setVisible(hasModel);
    use_->setText(outcome_.model.automatic ? tr("Propose masks") : tr("Use this model"));
    close_->setText(training ? tr("Stop") : tr("Close"));
    (hasModel ? use_ : train_)->setDefault(true);
    (hasModel ? use_ : train_)->setFocus();
}

}  // namespace tapcut
