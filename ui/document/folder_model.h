#pragma once

#include <QAbstractListModel>
#include <QCache>
#include <QImage>
#include <QSet>
#include <QThreadPool>
#include <future>

#include "core/features/view.h"
#include "core/io/annotation.h"
#include "core/io/files.h"

namespace tapcut {

/// A folder's images. Thumbnails and states are read only for the rows that are shown, so that a folder
/// of any size opens at once.
class FolderModel : public QAbstractListModel {
    Q_OBJECT

public:
    enum class State { Untouched, Proposed, Started, Done };
    static constexpr int kStateRole = Qt::UserRole;
    static constexpr int kDoubtRole = Qt::UserRole + 1;

    explicit FolderModel(QObject* parent = nullptr);
    ~FolderModel() override;

    void open(const Path& folder);
    const Path& folder() const { return folder_; }
    const std::vector<Path>& images() const { return images_; }

    /// -1 if it is not in the folder.
    int rowOf(const Path& image) const;

    bool isDone(int row) const { return status(images_[row]).state == State::Done; }

    /// Proposals first, the most doubtful at the top; or else by name.
    void sortByDoubt(bool byDoubt);

    void setAnnotation(const Path& image, const Annotation& annotation);

    /// Decodes the image, unless prefetch() has. Throws if it cannot be read.
    std::shared_ptr<const Pyramid> load(const Path& image);
    void prefetch(int row);

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;

private:
    struct Status {
        State state = State::Untouched;
        double doubt = 0;
    };

    static Status statusOf(const std::optional<Annotation>& annotation);
    const Status& status(const Path& image) const;
    void requestThumbnail(const Path& image) const;
    void announce(const Path& image);

    Path folder_;
    std::vector<Path> images_;
    mutable std::map<Path, Status> statuses_;
    mutable QCache<QString, QImage> thumbnails_;
    mutable QSet<QString> requested_;
    mutable int priority_ = 0;
    mutable QThreadPool thumbnailer_;
    Path prefetchedPath_;
    std::future<std::shared_ptr<const Pyramid>> prefetched_;
    QThreadPool loader_;
};

}  // namespace tapcut
