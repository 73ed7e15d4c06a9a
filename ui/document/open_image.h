#pragma once

#include <QTimer>

#include "core/io/datasets/annotation_store.h"
#include "ui/document/live_solver.h"

namespace tapcut {

/// An image that the window has shown: its editor, the solver that serves that, and the saving that follows
/// each edit. It lives on after the window has moved to another image, to finish both and to keep the
/// history.
class OpenImage : public QObject {
    Q_OBJECT

public:
    /// `writer` has one thread. It and the encoder outlive this.
    OpenImage(Path path, const AnnotationStore& store, const Annotation& annotation,
              const SolveSettings& settings, QThreadPool& writer, Encoder& encoder);
    /// Waits for its last write.
    ~OpenImage() override;

    const Path& path() const { return path_; }
    Editor& editor() { return editor_; }
    const Editor& editor() const { return editor_; }
    LiveSolver& solver() { return solver_; }
    const LiveSolver& solver() const { return solver_; }
    /// Null while another image is shown.
    const std::shared_ptr<const Image>& image() const { return image_; }
    /// As it was after the last load or save.
    const AnnotationStore& store() const { return lastStore_; }

    void show(std::shared_ptr<const Image> image);
    void leave();
    /// Takes what someone else has stored. Only for an image that isSaved().
    void reload(const AnnotationStore& store, const Annotation& annotation);

    /// Counts the edits, so that one can tell whether any were made meanwhile.
    int revision() const { return revision_; }
    bool isSaved() const { return savedRevision_ == revision_ && !writing_; }
    bool isWriting() const { return writing_; }
    /// Whether the last finished attempt to save could write nowhere.
    bool lastSaveFailed() const { return lastSaveFailed_; }
    /// Begins a save without the usual delay.
    void saveNow();

signals:
    void changed();
    void saved();
    void noticed(const QString& message);
    void noticeOutdated(const QString& message);

private:
    void finishSave(int revision, bool written, const AnnotationStore& store);

    Path path_;
    std::shared_ptr<const Image> image_;
    AnnotationStore store_;  ///< The writer's alone while writing_.
    AnnotationStore lastStore_;
    Editor editor_;
    LiveSolver solver_;
    QThreadPool& writer_;
    QTimer timer_;
    int revision_ = 0;
    int savedRevision_ = 0;
    bool writing_ = false;
    bool lastSaveFailed_ = false;
    bool savedSinceLoading_ = false;
};

}  // namespace tapcut
