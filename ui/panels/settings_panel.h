#pragma once

#include <QComboBox>
#include <QLabel>
#include <QSlider>

#include "ui/canvas/compositor.h"

namespace tapcut {

/// The model, the method and the temperature; and how the image is shown.
class SettingsPanel : public QWidget {
    Q_OBJECT

public:
    explicit SettingsPanel(QWidget* parent = nullptr);

    /// Adds the model to the list if it is new there. `name` is "default", "grabcut" or a file.
    void offerModel(const QString& name);
    void chooseModel(const QString& name);
    QString modelName() const { return model_->currentData().toString(); }

    Method method() const { return static_cast<Method>(method_->currentData().toInt()); }

    /// The temperature over the model's own.
    float temperatureFactor() const;
    void showTemperature(float temperature);

    Look adjusted(Look look) const;

signals:
    void modelChosen();
    void methodChosen();
    void temperatureMoved();
    void lookChanged();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QSlider* makeSlider(const char* name, int lowest, int highest, int usual, const QString& tip);

    QComboBox* model_;
    QComboBox* method_;
    QLabel* temperatureValue_;
    QSlider* temperature_;
    QSlider* opacity_;
    QSlider* brightness_;
    QSlider* contrast_;
};

}  // namespace tapcut
