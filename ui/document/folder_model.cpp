#include "ui/document/folder_model.h"

#include <QImageReader>
#include <set>

#include "core/io/images.h"
#include "ui/document/annotation_store.h"

namespace tapcut {
namespace {

constexpr int kThumbnailSide = 160;
constexpr int kCachedThumbnails = 600;
constexpr double kLargestPrefetch = 50e6;

/// What the window exports lands beside its image, and is nothing to annotate.
void dropExports(std::vector<Path>& images) {
    std::set<std::string> exports;
    for (const Path& image : images) {
        for (const char* ending : {"_mask.png", "_cutout.png", "_probability.png"})
            exports.insert(image.stem().string() + ending);
    }
    std::erase_if(images, [&](const Path& image) { return exports.contains(image.filename().string()); });
}

QImage thumbnailOf(const Path& image) {
    QImageReader reader(toQString(image));
    if (reader.format() == "jpeg") {
        // The decoder can skip most of the work for a small size.
        reader.setAutoTransform(true);
        reader.setScaledSize(reader.size().scaled(kThumbnailSide, kThumbnailSide, Qt::KeepAspectRatio));
        return reader.read();
    }
    try {
        return colourImage(readImage(image))
            .scaled(kThumbnailSide, kThumbnailSide, Qt::KeepAspectRatio, Qt::SmoothTransformation);
    } catch (const std::exception&) {
        return {};
    }
}

}  // namespace

FolderModel::FolderModel(QObject* parent) : QAbstractListModel(parent), thumbnails_(kCachedThumbnails) {
    thumbnailer_.setMaxThreadCount(1);
    thumbnailer_.setThreadPriority(QThread::LowestPriority);
    loader_.setMaxThreadCount(1);
}

FolderModel::~FolderModel() {
    thumbnailer_.clear();
    loader_.clear();
}

void FolderModel::open(const Path& folder) {
    std::vector<Path> images = listImages(folder);
    dropExports(images);
    beginResetModel();
    folder_ = folder;
    images_ = std::move(images);
    statuses_.clear();
    thumbnailer_.clear();
    requested_.clear();
    prefetchedPath_.clear();
    endResetModel();
}

int FolderModel::rowOf(const Path& image) const {
    const auto found = std::ranges::find(images_, image.native(), &Path::native);
    return found == images_.end() ? -1 : static_cast<int>(found - images_.begin());
}

void FolderModel::sortByDoubt(bool byDoubt) {
    open(Path(folder_));
    if (!byDoubt) return;
    beginResetModel();
    std::ranges::stable_sort(images_, std::greater(), [&](const Path& image) {
        return std::pair(status(image).state == State::Proposed, status(image).doubt);
    });
    endResetModel();
}

FolderModel::Status FolderModel::statusOf(const std::optional<Annotation>& annotation) {
    if (!annotation) return {};
    if (annotation->done) return {State::Done};
    if (annotation->doubt) return {State::Proposed, *annotation->doubt};
    return {annotation->objects.empty() ? State::Untouched : State::Started};
}

const FolderModel::Status& FolderModel::status(const Path& image) const {
    if (!statuses_.contains(image)) statuses_[image] = statusOf(AnnotationStore::peek(image));
    return statuses_[image];
}

void FolderModel::setAnnotation(const Path& image, const Annotation& annotation) {
    statuses_[image] = statusOf(annotation);
    announce(image);
}

void FolderModel::announce(const Path& image) {
    if (const int row = rowOf(image); row >= 0) emit dataChanged(index(row), index(row));
}

std::shared_ptr<const Pyramid> FolderModel::load(const Path& image) {
    if (std::exchange(prefetchedPath_, {}) == image) return prefetched_.get();
    prefetched_ = {};
    return std::make_shared<Pyramid>(readImage(image));
}

void FolderModel::prefetch(int row) {
    if (row < 0 || row >= rowCount()) return;
    const QSize size = QImageReader(toQString(whereStored(images_[row]).file)).size();
    if (1.0 * size.width() * size.height() > kLargestPrefetch) return;
    const auto task = std::make_shared<std::packaged_task<std::shared_ptr<const Pyramid>()>>(
        [image = images_[row]] { return std::make_shared<Pyramid>(readImage(image)); });
    loader_.clear();
    prefetchedPath_ = images_[row];
    prefetched_ = task->get_future();
    loader_.start([task] { (*task)(); });
}

int FolderModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(images_.size());
}

void FolderModel::requestThumbnail(const Path& image) const {
    if (requested_.contains(toQString(image))) return;
    requested_.insert(toQString(image));
    auto* self = const_cast<FolderModel*>(this);
    // The rows that were asked for last are the ones on the screen.
    thumbnailer_.start(
        [self, image] {
            QMetaObject::invokeMethod(self, [self, image, thumbnail = thumbnailOf(image)] {
                self->requested_.remove(toQString(image));
                self->thumbnails_.insert(toQString(image), new QImage(thumbnail));
                self->announce(image);
            });
        },
        ++priority_);
}

QVariant FolderModel::data(const QModelIndex& index, int role) const {
    const Path& image = images_[index.row()];
    switch (role) {
        case Qt::DisplayRole:
            return toQString(image.filename());
        case kStateRole:
            return static_cast<int>(status(image).state);
        case kDoubtRole:
            return status(image).doubt;
        case Qt::DecorationRole:
            if (const QImage* thumbnail = thumbnails_.object(toQString(image))) return *thumbnail;
            requestThumbnail(image);
            return {};
        default:
            return {};
    }
}

}  // namespace tapcut
