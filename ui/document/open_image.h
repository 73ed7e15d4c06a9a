#pragma once

#include <QTimer>

#include "ui/document/annotation_store.h"
#include "ui/document/live_solver.h"

namespace tapcut {

/// An image in the window: its document, the solver that serves it, and the saving that follows each edit.
class OpenImage : public QObject {
    Q_OBJECT

public:
    /// `classes` are offered where the folder has none of its own.
    OpenImage(const Path& path, const std::shared_ptr<const Pyramid>& pyramid, const SolveSettings& settings,
              const std::vector<ObjectClass>& classes = {});

    Document& document() { return document_; }
    LiveSolver& solver() { return solver_; }
    const QString& notice() const { return store_.notice(); }

    /// Finishes solving and saves. False if some work could not be saved.
    bool settle();

    /// Whether another window has newer work, and this one has none that a reload would lose.
    bool shouldReload() const { return !unsaved_ && store_.changedElsewhere(); }

signals:
    void saved();
    void noticed(const QString& message);

private:
    void save();

    AnnotationStore store_;
    Document document_;
    LiveSolver solver_;
    QTimer timer_;
    bool unsaved_ = false;
};

}  // namespace tapcut
