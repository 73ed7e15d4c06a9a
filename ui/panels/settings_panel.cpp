#include "ui/panels/settings_panel.h"

#include <QFileInfo>
#include <QFormLayout>

namespace tapcut {
namespace {

constexpr int kStepsPerDoubling = 10;

}  // namespace

SettingsPanel::SettingsPanel(QWidget* parent)
    : QWidget(parent),
      model_(new QComboBox),
      method_(new QComboBox),
      temperatureValue_(new QLabel),
      temperature_(
          makeSlider("temperature", -30, 30, 0, tr("A higher temperature gives a softer probability map."))),
      opacity_(makeSlider("opacity", 0, 100, qRound(100 * Look().opacity),
                          tr("Of the overlay. Hold H to hide it."))),
      brightness_(makeSlider("brightness", -100, 100, 0, tr("For viewing only."))),
      contrast_(makeSlider("contrast", -100, 100, 0, tr("For viewing only."))) {
    model_->addItem(tr("Default"), "default");
    model_->addItem(tr("Classic"), "classic");
    model_->setItemData(0, tr("Knows what an object is, from the pretrained network SAM 2.1."),
                        Qt::ToolTipRole);
    model_->setItemData(1, tr("Colour, texture and edges alone. It needs no download."), Qt::ToolTipRole);
    model_->addItem(tr("GrabCut"), "grabcut");
    for (const MethodName& name : kMethodNames) {
        if (name.method != Method::Cut) method_->addItem(name.title, static_cast<int>(name.method));
    }
    method_->setObjectName("method");
    method_->setToolTip(
        tr("Automatic gives the exact cut and the best converging map. With another method, the mask is "
           "where its probability is over a half."));
    for (QComboBox* box : {model_, method_}) {
        box->setFocusPolicy(Qt::NoFocus);
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    }
    temperatureValue_->setMinimumWidth(fontMetrics().horizontalAdvance("0.000"));
    auto* temperatureRow = new QHBoxLayout;
    temperatureRow->addWidget(temperature_);
    temperatureRow->addWidget(temperatureValue_);
    auto* form = new QFormLayout(this);
    form->setContentsMargins({});
    form->addRow(new QLabel("<b>" + tr("Solver") + "</b>"));
    form->addRow(tr("Model"), model_);
    form->addRow(tr("Method"), method_);
    form->addRow(tr("Temperature"), temperatureRow);
    form->addRow(new QLabel("<b>" + tr("Display") + "</b>"));
    form->addRow(tr("Overlay"), opacity_);
    form->addRow(tr("Brightness"), brightness_);
    form->addRow(tr("Contrast"), contrast_);

    connect(model_, &QComboBox::activated, this, &SettingsPanel::modelChosen);
    connect(method_, &QComboBox::currentIndexChanged, this, &SettingsPanel::methodChosen);
    connect(temperature_, &QSlider::valueChanged, this, &SettingsPanel::temperatureMoved);
    for (const QSlider* slider : {opacity_, brightness_, contrast_})
        connect(slider, &QSlider::valueChanged, this, &SettingsPanel::lookChanged);
}

QSlider* SettingsPanel::makeSlider(const char* name, int lowest, int highest, int usual, const QString& tip) {
    auto* slider = new QSlider(Qt::Horizontal);
    slider->setObjectName(name);
    slider->setRange(lowest, highest);
    slider->setValue(usual);
    slider->setProperty("usual", usual);
    slider->setFocusPolicy(Qt::NoFocus);
    slider->setToolTip(tip + tr(" A double click resets it."));
    slider->installEventFilter(this);
    return slider;
}

bool SettingsPanel::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() != QEvent::MouseButtonDblClick) return false;
    watched->setProperty("value", watched->property("usual"));
    return true;
}

void SettingsPanel::offerModel(const QString& name) {
    if (model_->findData(name) < 0) model_->addItem(QFileInfo(name).fileName(), name);
}

void SettingsPanel::chooseModel(const QString& name) {
    offerModel(name);
    model_->setCurrentIndex(model_->findData(name));
}

float SettingsPanel::temperatureFactor() const {
    return std::exp2(static_cast<float>(temperature_->value()) / kStepsPerDoubling);
}

void SettingsPanel::showTemperature(float temperature) {
    temperatureValue_->setText(QString::number(temperature, 'g', 3));
}

Look SettingsPanel::adjusted(Look look) const {
    look.opacity = opacity_->value() / 100.0;
    look.brightness = brightness_->value() / 100.0;
    look.contrast = contrast_->value() / 100.0;
    return look;
}

}  // namespace tapcut
