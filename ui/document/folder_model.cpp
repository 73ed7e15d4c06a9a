#include "ui/document/folder_model.h"

#include "core/io/datasets/annotation_store.h"
#include "ui/qt_bridge.h"

namespace tapcut {
namespace {

constexpr int kCachedThumbnails = 600;

}  // namespace

FolderModel::FolderModel(QObject* parent) : QAbstractListModel(parent), thumbnails_(kCachedThumbnails) {
    reader_.setMaxThreadCount(1);
    reader_.setThreadPriority(QThread::LowestPriority);
}

FolderModel::~FolderModel() {
    reader_.clear();
}

void FolderModel::setListing(FolderListing listing) {
    beginResetModel();
    listing_ = std::move(listing);
    ++listings_;
    reader_.clear();
    requested_.clear();
    endResetModel();
}

int FolderModel::rowOf(const Path& image) const {
    const auto found = std::ranges::find(images(), image.native(), &Path::native);
    return found == images().end() ? -1 : static_cast<int>(found - images().begin());
}

void FolderModel::setStatus(const Path& image, ImageStatus status) {
    listing_.statuses[image] = status;
    announce(image);
}

void FolderModel::noteStamp(const Path& image, const std::string& stamp) {
    if (const Thumbnail* known = thumbnails_.object(toQString(image));
        known != nullptr && known->stamp != stamp)
        request(image);
}

void FolderModel::announce(const Path& image) {
    if (const int row = rowOf(image); row >= 0) emit dataChanged(index(row), index(row));
}

int FolderModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(images().size());
}

void FolderModel::request(const Path& image) const {
    if (requested_.contains(toQString(image))) return;
    requested_.insert(toQString(image));
    auto* self = const_cast<FolderModel*>(this);
    const Thumbnail* known = thumbnails_.object(toQString(image));
    const auto read = [self, image, listing = listings_,
                       thumbnail = known != nullptr ? *known : Thumbnail()]() mutable {
        if (const std::string stamp = stampOf(image); stamp != thumbnail.stamp)
            thumbnail = {thumbnailOf(image), stamp};
        ImageStatus status;
        failureOf([&] { status = statusOf(AnnotationStore::peek(image)); });
        post(self, [self, image, listing, thumbnail, status] {
            if (listing != self->listings_) return;
            self->requested_.remove(toQString(image));
            self->thumbnails_.insert(toQString(image), new Thumbnail(thumbnail));
            self->listing_.statuses.try_emplace(image,
                                                status);  // One that the editor has set meanwhile is newer.
            self->announce(image);
        });
    };
    reader_.start(read, ++priority_);  // The rows that were asked for last are the ones on the screen.
}

QVariant FolderModel::data(const QModelIndex& index, int role) const {
    const Path& image = images()[index.row()];
    const auto known = listing_.statuses.find(image);
    const ImageStatus status = known != listing_.statuses.end() ? known->second : ImageStatus();
    switch (role) {
        case Qt::DisplayRole:
            return toQString(image.filename());
        case kStateRole:
            return static_cast<int>(status.state);
        case kDoubtRole:
            return status.doubt;
        case Qt::DecorationRole: {
            const Thumbnail* thumbnail = thumbnails_.object(toQString(image));
            if (thumbnail == nullptr || known == listing_.statuses.end()) request(image);
            return thumbnail != nullptr ? thumbnail->picture : QImage();
        }
        default:
            return {};
    }
}

}  // namespace tapcut
