#pragma once

#include <QPainterPath>
#include <QThreadPool>

#include "core/segment/readings.h"
#include "ui/workspace.h"

namespace tapcut {

/// Finds the object that a click would give, off the interface thread, and steps between part and whole.
class Highlighter : public QObject {
    Q_OBJECT

public:
    explicit Highlighter(Workspace& workspace);

    /// The click that the pointer would make; nothing if it would start no object.
    void hover(const std::optional<Stroke>& click);
    /// To the next larger or smaller reading: of the current object's lone click, or else of the highlight.
    void step(int direction);

    /// In the image's pixels.
    const QPainterPath& outline() const { return outline_; }
    /// As Stroke::reading has it.
    int chosenReading() const { return chosen_; }
    bool offersChoice() const { return hovered_ && readings_.bySize.size() > 1; }
    /// The highlight's place among the readings, from 1 for the smallest, and their number.
    std::pair<size_t, size_t> place() const {
        return {readings_.placeOf(chosen_) + 1, readings_.bySize.size()};
    }
    bool busy() const { return busy_; }

signals:
    void changed();

private:
    void schedule();
    void take(const Stroke& click, Readings readings);
    void show();

    Workspace& workspace_;
    std::optional<Stroke> hovered_;
    std::optional<Stroke> asked_;  ///< What the readings are of, or will be.
    std::weak_ptr<const Image> image_;
    Readings readings_;
    int chosen_ = 0;
    int steps_ = 0;  ///< Those that wait for the readings of a lone click.
    QPainterPath outline_;
    bool busy_ = false;
    QThreadPool thread_;
};

}  // namespace tapcut
