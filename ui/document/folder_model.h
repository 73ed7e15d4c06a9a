#pragma once

#include <QAbstractListModel>
#include <QCache>
#include <QSet>
#include <QThreadPool>

#include "ui/document/folder_listing.h"

namespace tapcut {

/// A folder's images. Thumbnails and states are read in the background, and only for the rows that are shown,
/// so that a folder of any size opens at once.
class FolderModel : public QAbstractListModel {
    Q_OBJECT

public:
    static constexpr int kStateRole = Qt::UserRole;
    static constexpr int kDoubtRole = Qt::UserRole + 1;

    explicit FolderModel(QObject* parent = nullptr);
    ~FolderModel() override;

    void setListing(FolderListing listing);
    const Path& folder() const { return listing_.folder; }
    const std::vector<Path>& images() const { return listing_.images; }
    /// -1 if it is not in the folder.
    int rowOf(const Path& image) const;
    void setStatus(const Path& image, ImageStatus status);
    /// Makes the thumbnail again if it is of another version of the file than this stamp's.
    void noteStamp(const Path& image, const std::string& stamp);

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;

private:
    struct Thumbnail {
        QImage picture;
        std::string stamp;
    };

    void request(const Path& image) const;
    void announce(const Path& image);

    FolderListing listing_;
    int listings_ = 0;
    QCache<QString, Thumbnail> thumbnails_;
    mutable QSet<QString> requested_;
    mutable int priority_ = 0;
    mutable QThreadPool reader_;
};

}  // namespace tapcut
