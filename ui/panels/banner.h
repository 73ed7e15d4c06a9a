#pragma once

#include <QFrame>
#include <QLabel>

namespace tapcut {

/// A message above the canvas that does not interrupt the work.
class Banner : public QFrame {
    Q_OBJECT

public:
    explicit Banner(QWidget* parent = nullptr);

    /// An empty message hides it.
    void tell(const QString& message);
    /// Above what it already says.
    void add(const QString& more);
    void withdraw(const QString& outdated);
    QString message() const { return isHidden() ? QString() : label_->text(); }

private:
    QLabel* label_;
};

}  // namespace tapcut
