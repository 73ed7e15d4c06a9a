// Folders of label images: plain masks, and Pascal VOC.
#include <mutex>

#include "core/base/mat_view.h"

#include "core/io/formats/formats.h"
#include "core/io/images.h"
#include "core/io/labelme.h"
#include "core/io/masks.h"

namespace tapcut {
namespace {

namespace fs = std::filesystem;

constexpr std::array kVocNames = {
    "background", "aeroplane", "bicycle",     "bird",  "boat",        "bottle", "bus",
    "car",        "cat",       "chair",       "cow",   "diningtable", "dog",    "horse",
    "motorbike",  "person",    "pottedplant", "sheep", "sofa",        "train",  "tvmonitor"};

/// masks-11 goes with labels-11.txt.
Path labelsFileOf(const DatasetPaths& paths, const Path& masks) {
    if (!paths.labels.empty()) return paths.labels;
    const std::string folder = resolved(masks).filename().string();
    for (const std::string& name :
         {text("labels", folder.starts_with("masks") ? folder.substr(5) : "", ".txt"), text("labels.txt"),
          text("class_names.txt")}) {
        if (fs::exists(paths.source / name)) return paths.source / name;
    }
    return {};
}

/// `numbered`, if not empty, tells objects of one class apart.
std::vector<AnnotatedObject> objectsOf(cv::Mat1b classes, const std::map<int, RunMask>& numbered,
                                       const std::vector<ObjectClass>& list) {
    std::vector<AnnotatedObject> objects;
    for (const auto& [number, mask] : numbered) {
        const cv::Rect frame = mask.bounds();
        cv::Mat1b own(frame.size(), kBackground);
        classes(frame).copyTo(own, mask.pixels(frame));
        for (AnnotatedObject& object : objectsOfPlane(own, list, false)) {
            object.mask = RunMask(object.mask.pixels(bounds(own)), frame.tl());
            objects.push_back(object);
        }
        mask.paint(classes, kBackground);
    }
    std::ranges::move(objectsOfPlane(classes, list, true), std::back_inserter(objects));
    return objects;
}

Catalog readMasks(const DatasetPaths& paths, const std::vector<Path>& images, const Path& folder,
                  const Path& objectFolder, std::vector<std::string> names, Problems& problems) {
    Catalog catalog{.knowsObjects = fs::is_directory(objectFolder)};
    const Companions masks(folder, listImages(folder));
    const auto coding = std::make_shared<MaskCoding>();
    std::vector<Path> found(images.size());
    std::mutex mutex;
    collectInParallel(static_cast<int>(images.size()), problems, [&](int index) {
        const Path path = paths.mayLackMasks ? masks.find(images[index]) : masks.require(images[index]);
        if (path.empty()) return;
        const RawLabels mask = readRawLabels(path);
        found[index] = path;
        const std::lock_guard lock(mutex);
        coding->observe(mask);
    });
    if (const Path labels = labelsFileOf(paths, folder); !labels.empty())
        names = readClassNames(catalog.files.emplace_back(labels));
    coding->settle(paths.ignored);
    if (names.empty()) names = {"background"};
    while (std::ssize(names) <= coding->highestClass())
        names.push_back(coding->highestClass() == 1 ? "object" : text("class ", names.size()));
    catalog.nameClasses(names);
    catalog.requireFewClasses();
    catalog.knowsObjects = catalog.knowsObjects || coding->numbersObjects();

    for (size_t index = 0; index < images.size(); ++index) {
        if (found[index].empty()) continue;
        const Path numbers = objectFolder.empty() ? Path() : objectFolder / found[index].filename();
        catalog.entries.push_back(
            {images[index],
             {found[index], numbers},
             [coding, numbers, path = found[index]](cv::Size size, const std::vector<ObjectClass>& classes) {
                 const RawLabels raw = readRawLabels(path);
                 requireImageSize(path, raw.values.size(), size);
                 std::map<int, RunMask> numbered;
                 if (coding->numbersObjects()) numbered = masksByValue(raw.values);
                 if (fs::exists(numbers)) {
                     const RawLabels objects = readRawLabels(numbers);
                     requireImageSize(numbers, objects.values.size(), size);
                     numbered = masksByValue(objects.values);
                     if (objects.white == kUnmarked) numbered.erase(kUnmarked);
                 }
                 return Annotation{size, classes, objectsOf(coding->classesOf(raw), numbered, classes), true};
             }});
    }
    return catalog;
}

std::vector<Path> imagesIn(const Path& folder) {
    std::vector<Path> images = listImages(folder);
    if (images.empty()) throw FileError(folder, "holds no images, so the data set is empty. Add some.");
    return images;
}

class MaskFolderWriter final : public DatasetWriter {
public:
    MaskFolderWriter(const Catalog& catalog, const Destination& destination)
        : catalog_(catalog), destination_(destination) {}

    std::string add(int /*index*/, const AnnotatedImage& image) override {
        const cv::Mat1b classes = classPlane(image.annotation);
        // Grey 255 would stand for both the object and the ignored pixels, so those need a palette.
        const bool plain = catalog_.classes.size() == 1 && boundsOf(classes, kUnmarked).empty();
        destination_.write(Path("masks") / (image.stem + ".png"),
                           encode(plain ? maskImage(classes) : classImage(classes), "png"));
        destination_.writeImage("images", image);
        return {};
    }

    void finish(const std::vector<std::string>& /*added*/) override {
        destination_.writeLines("labels.txt", catalog_.classNames());
    }

private:
    const Catalog& catalog_;
    const Destination& destination_;
};

class VocWriter final : public DatasetWriter {
public:
    VocWriter(const Catalog& catalog, const Destination& destination)
        : catalog_(catalog), destination_(destination) {}

    std::string add(int /*index*/, const AnnotatedImage& image) override {
        const cv::Mat1b classes = classPlane(image.annotation);
        const std::vector<const AnnotatedObject*> objects = exportedObjects(image.annotation);
        cv::Mat1w numbers(classes.size(), 0);
        for (int number = 1; const AnnotatedObject* object : objects)
            numbers(object->mask.bounds()).setTo(number++, object->mask.pixels(object->mask.bounds()));
        numbers.setTo(0, classes == kBackground);
        // A palette holds 254 objects; more go into 16 bits.
        const bool fits = objects.size() < kUnmarked;
        numbers.setTo(fits ? kUnmarked : 0, classes == kUnmarked);
        const std::string name = image.stem + ".png";
        destination_.write(Path("SegmentationClass") / name, encode(classImage(classes), "png"));
        destination_.write(Path("SegmentationObject") / name,
                           encode(fits ? classImage(numbers) : greyImage(numbers), "png"));
        destination_.writeImage("JPEGImages", image, true);
        return image.stem;
    }

    void finish(const std::vector<std::string>& stems) override {
        destination_.writeLines("class_names.txt", catalog_.classNames());
        for (const char* list : {"train.txt", "trainval.txt"})
            destination_.writeLines(Path("ImageSets/Segmentation") / list, stems);
    }

private:
    const Catalog& catalog_;
    const Destination& destination_;
};

}  // namespace

Catalog readMaskFolder(const DatasetPaths& paths, Problems& problems) {
    const Path usual = fs::is_directory(paths.source / "images") || paths.masks.empty()
                           ? paths.source / "images"
                           : paths.source;
    const Path masks = paths.masks.empty() ? paths.source / "masks" : paths.masks;
    const Path folder = paths.images.empty() ? usual : paths.images;
    std::vector<Path> images = imagesIn(folder);
    if (resolved(folder) == resolved(masks)) std::erase_if(images, Companions::hasSuffix);
    return readMasks(paths, images, masks, {}, {}, problems);
}

Catalog readVoc(const DatasetPaths& paths, Problems& problems) {
    const Path masks = paths.source / "SegmentationClass";
    std::vector<Path> images = imagesIn(paths.images.empty() ? paths.source / "JPEGImages" : paths.images);
    // Most of VOC's photographs are there for its other tasks.
    std::set<Path> stems;
    for (const Path& mask : listImages(masks)) stems.insert(mask.stem());
    std::erase_if(images, [&](const Path& image) { return !stems.contains(image.stem()); });
    return readMasks(paths, images, masks, paths.source / "SegmentationObject",
                     {kVocNames.begin(), kVocNames.end()}, problems);
}

std::unique_ptr<DatasetWriter> maskFolderWriter(const Catalog& catalog, const Destination& destination) {
    catalog.requireFewClasses();
    return std::make_unique<MaskFolderWriter>(catalog, destination);
}

std::unique_ptr<DatasetWriter> vocWriter(const Catalog& catalog, const Destination& destination) {
    catalog.requireFewClasses();
    return std::make_unique<VocWriter>(catalog, destination);
}

}  // namespace tapcut
