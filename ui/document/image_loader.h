#pragma once

#include <QThreadPool>
#include <future>

#include "core/image/image.h"
#include "core/io/datasets/annotation_store.h"
#include "ui/document/folder_listing.h"

namespace tapcut {

/// Reads images, annotations and folders off the interface thread. Only the newest request is answered.
class ImageLoader : public QObject {
    Q_OBJECT

public:
    struct Pixels {
        std::shared_ptr<const Image> image;
        std::string stamp;  ///< Of the file that they came from.
    };

    struct Order {
        Path path;  ///< An image, or a folder for its first unfinished one.
        bool listsFolder = false;
        bool byDoubt = false;
        Pixels known;  ///< Used again if the file is unchanged.
    };

    struct Loaded {
        Path path;
        std::optional<FolderListing> listing;
        Pixels pixels;
        std::optional<AnnotationStore> store;
        Annotation annotation;

        QString failure;  ///< With one, only the path and the listing may be there.
    };

    ImageLoader();
    ~ImageLoader() override;

    void load(const Order& order, const std::function<void(const Loaded&)>& done);
    bool busy() const { return busy_; }
    /// Decodes the image ahead of its being asked for, unless it is very large.
    void prefetch(const Path& image);

signals:
    void prefetched(std::shared_ptr<const tapcut::Image> image);

private:
    int newest_ = 0;
    bool busy_ = false;
    Path prefetchedPath_;
    std::shared_future<Pixels> prefetched_;
    QThreadPool threads_;
};

}  // namespace tapcut
