#pragma once

#include <QWidget>

namespace tapcut {

/// The error as training goes on. Steps measure it differently, so each is drawn to its own scale.
class LossCurve : public QWidget {
    Q_OBJECT

public:
    explicit LossCurve(QWidget* parent = nullptr);

    void add(const QString& step, double loss);
    void clear();

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QList<std::pair<QString, QList<double>>> steps_;
};

}  // namespace tapcut
