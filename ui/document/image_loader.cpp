#include "ui/document/image_loader.h"

#include "core/io/images/decode.h"
#include "core/io/images/image_names.h"
#include "ui/qt_bridge.h"

namespace tapcut {
namespace {

constexpr int kLargestPrefetch = 50'000'000;

ImageLoader::Pixels readPixels(const Path& path, int mostPixels = INT_MAX) {
    const std::string stamp = stampOf(path);  // First, so that a file that changes meanwhile is read again.
    const ImageFile file(path);
    if (file.size().area() > mostPixels) return {};
    const auto image = std::make_shared<const Image>(toBgr(file.decode()));
    image->id();  // Not when the first stroke waits for it.
    return {image, stamp};
}

void locate(const ImageLoader::Order& order, ImageLoader::Loaded& loaded) {
    Path folder = order.path;
    if (!std::filesystem::is_directory(folder)) {
        loaded.path = imagesInFile(order.path).front();
        return;
    }
    if (listFiles(folder, imageExtensions()).empty() && std::filesystem::is_directory(folder / "images"))
        folder /= "images";
    FolderListing listing = listFolder(folder, order.byDoubt);
    if (listing.images.empty()) throw FileError(folder, "holds no images. Open the folder that they are in.");
    loaded.path = firstUnfinished(listing);
    loaded.listing = std::move(listing);
}

}  // namespace

ImageLoader::ImageLoader() {
    threads_.setMaxThreadCount(3);  // A large image that is no longer wanted must not hold up the next.
}

ImageLoader::~ImageLoader() {
    threads_.clear();
}

void ImageLoader::load(const Order& order, const std::function<void(const Loaded&)>& done) {
    busy_ = true;
    threads_.clear();
    threads_.start([this, order, done, ticket = ++newest_,
                    ahead = order.path == prefetchedPath_ ? prefetched_ : std::shared_future<Pixels>()] {
        Loaded loaded{order.path};
        loaded.failure = failureOf([&] {
            if (order.listsFolder) locate(order, loaded);
            loaded.pixels = ahead.valid() ? ahead.get() : order.known;
            if (!loaded.pixels.image || loaded.pixels.stamp != stampOf(loaded.path))
                loaded.pixels = readPixels(loaded.path);
            if (order.listsFolder && !loaded.listing)
                loaded.listing = listFolder(loaded.path.parent_path(), order.byDoubt);

            loaded.annotation = loaded.store.emplace(loaded.path).load(loaded.pixels.image->size());
            for (const AnnotatedObject& object : loaded.annotation.objects)
                object.prompts.ink(loaded.annotation.size);
        });
        post(this, [this, done, ticket, loaded] {
            if (ticket != newest_) return;
            busy_ = false;
            done(loaded);
        });
    });
}

void ImageLoader::prefetch(const Path& image) {
    // Whichever thread asks first does the work. A failure is met again, and told, when the image is opened.
    if (std::exchange(prefetchedPath_, image) != image) {
        prefetched_ = std::async(std::launch::deferred, [image] {
            Pixels pixels;
            failureOf([&] { pixels = readPixels(image, kLargestPrefetch); });
            return pixels;
        });
    }
    threads_.start([this, image, ahead = prefetched_] {
        post(this, [this, image, pixels = ahead.get()] {
            if (image == prefetchedPath_) emit prefetched(pixels.image);
        });
    });
}

}  // namespace tapcut
