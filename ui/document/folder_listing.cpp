#include "ui/document/folder_listing.h"

#include <QImageReader>
#include <set>

#include "core/io/datasets/annotation_store.h"
#include "core/io/images/decode.h"
#include "core/io/images/image_names.h"
#include "ui/qt_bridge.h"

namespace tapcut {
namespace {

constexpr int kThumbnailSide = 160;

/// What the window exports lands beside its image, and is nothing to annotate.
void dropExports(std::vector<Path>& images) {
    std::set<std::string> exports;
    for (const Path& image : images) {
        for (const char* ending : {"_mask.png", "_cutout.png", "_probability.png"})
            exports.insert(image.stem().string() + ending);
    }
    std::erase_if(images, [&](const Path& image) { return exports.contains(image.filename().string()); });
}

}  // namespace

ImageStatus statusOf(const std::optional<Annotation>& annotation) {
    using State = ImageStatus::State;
    if (!annotation) return {};
    if (annotation->done) return {State::Done};
    if (annotation->doubt) return {State::Proposed, *annotation->doubt};
    return {annotation->holdsWork() ? State::Started : State::Untouched};
}

FolderListing listFolder(const Path& folder, bool byDoubt) {
    FolderListing listing{folder, listImages(folder), {}, orphanedAnnotations(folder)};
    dropExports(listing.images);
    if (!byDoubt) return listing;
    for (const Path& image : listing.images) listing.statuses[image] = statusOf(AnnotationStore::peek(image));
    std::ranges::stable_sort(listing.images, std::greater(), [&](const Path& image) {
        const ImageStatus& status = listing.statuses.at(image);
        return std::pair(status.state == ImageStatus::State::Proposed, status.doubt);
    });
    return listing;
}

Path firstUnfinished(const FolderListing& listing) {
    for (const Path& image : listing.images) {
        if (statusOf(AnnotationStore::peek(image)).state != ImageStatus::State::Done) return image;
    }
    return listing.images.front();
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
        return toQImage(readImage(image))
            .scaled(kThumbnailSide, kThumbnailSide, Qt::KeepAspectRatio, Qt::SmoothTransformation);
    } catch (const std::exception&) {
        return {};
    }
}

}  // namespace tapcut
