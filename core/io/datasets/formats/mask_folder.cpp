// Folders of label images: plain masks, and Pascal VOC.
#include <QString>
#include <mutex>

#include "core/base/mat_view.h"
#include "core/io/datasets/formats/formats.h"
#include "core/io/datasets/mask_coding.h"
#include "core/io/images/decode.h"
#include "core/io/images/encode.h"
#include "core/io/images/image_names.h"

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
          text("class_names.txt"), text("labelmap.txt")}) {
        if (fs::exists(paths.source / name)) return paths.source / name;
    }
    return {};
}

/// `numbered`, if not empty, tells objects of one class apart.
std::vector<AnnotatedObject> objectsOf(cv::Mat1b classes, const std::map<int, RunMask>& numbered,
                                       const Classes& list) {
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

Annotation annotationOfMask(const MaskCoding& coding, const Path& mask, const Path& numbers, cv::Size size,
                            const Classes& classes) {
    const RawLabels raw = readRawLabels(mask);
    requireImageSize(mask, raw.values.size(), size);
    std::map<int, RunMask> numbered;
    if (coding.numbersObjects()) numbered = masksByValue(raw.values);
    if (fs::exists(numbers)) {
        const RawLabels objects = readRawLabels(numbers);
        requireImageSize(numbers, objects.values.size(), size);
        numbered = masksByValue(objects.values);
        if (objects.white == kUnmarked) numbered.erase(kUnmarked);
    }
    return {size, classes, objectsOf(coding.classesOf(raw), numbered, classes), true};
}

/// Images, and the folder of their masks.
struct MaskedImages {
    std::vector<Path> images;
    Path masks;
    std::string split;
};

/// Adds an entry for each image whose mask can be read.
void findMasks(const DatasetPaths& paths, const MaskedImages& part, MaskCoding& coding, Catalog& catalog,
               Problems& problems) {
    std::vector<Path> files = listImages(part.masks);
    const Companions masks(part.masks, files);
    std::vector<Path> found(part.images.size());
    std::mutex mutex;
    collectInParallel(static_cast<int>(found.size()), problems, [&](int index) {
        const Path path =
            paths.mayLackMasks ? masks.find(part.images[index]) : masks.require(part.images[index]);
        if (path.empty()) return;
        const MemoryShare share = shareMemoryFor(path, kBytesToRead);
        const RawLabels mask = naming(path, [&] { return readRawLabels(path); });
        found[index] = path;
        const std::lock_guard lock(mutex);
        coding.observe(mask);
    });
    std::set<Path> used;
    for (size_t index = 0; index < found.size(); ++index) {
        if (!found[index].empty())
            catalog.entries.push_back({part.images[index], {found[index]}, {}, {}, part.split});
        used.insert({found[index].filename(), part.images[index].filename()});
    }
    std::erase_if(files, [&](const Path& file) { return used.contains(file.filename()); });
    catalog.noteLeftOut(files, "is the mask of no image");
}

Catalog readMasks(const DatasetPaths& paths, const std::vector<MaskedImages>& parts, const Path& masks,
                  const Path& objectFolder, ClassList list, Problems& problems) {
    Catalog catalog;
    const auto coding = std::make_shared<MaskCoding>();
    for (const MaskedImages& part : parts) findMasks(paths, part, *coding, catalog, problems);
    if (const Path labels = labelsFileOf(paths, masks); !labels.empty())
        list = readClassList(catalog.files.emplace_back(labels));
    coding->settle({list, paths.ignored, paths.instances});
    catalog.nameClasses(coding->names());
    catalog.requireFewClasses();
    catalog.notes.insert(catalog.notes.end(), coding->notes().begin(), coding->notes().end());
    catalog.knowsObjects = fs::is_directory(objectFolder) || coding->numbersObjects();
    for (CatalogEntry& entry : catalog.entries) {
        entry.files.push_back(objectFolder.empty() ? Path() : objectFolder / entry.files[0].filename());
        entry.annotate = [coding, files = entry.files](cv::Size size, const Classes& classes) {
            return annotationOfMask(*coding, files[0], files[1], size, classes);
        };
    }
    return catalog;
}

[[noreturn]] void throwNoImages(const Path& folder) {
    throw FileError(folder, "holds no images, so the data set is empty. Add some.");
}

Path vocListOf(std::string_view split) {
    return Path("ImageSets/Segmentation") / text(split, ".txt");
}

class MaskFolderWriter final : public DatasetWriter {
public:
    MaskFolderWriter(const Catalog& catalog, Destination& destination)
        : catalog_(catalog), destination_(destination) {}

    void add(int /*index*/, const AnnotatedImage& image) override {
        destination_.writeImage("images", image);
        const cv::Mat1b classes = classPlane(image.annotation);
        // Grey 255 would stand for both the object and the ignored pixels, so those need a palette.
        const bool plain = catalog_.classes.size() == 1 && boundsOf(classes, kUnmarked).empty();
        destination_.write(Path("masks") / (image.stem + ".png"),
                           encode(plain ? maskImage(classes) : classImage(classes), "png"));
    }

    void finish() override { destination_.writeLines("labels.txt", catalog_.classNames()); }

private:
    const Catalog& catalog_;
    Destination& destination_;
};

class VocWriter final : public DatasetWriter {
public:
    VocWriter(const Catalog& catalog, Destination& destination)
        : catalog_(catalog), destination_(destination), stems_(catalog.entries.size()) {}

    void add(int index, const AnnotatedImage& image) override {
        destination_.writeImage("JPEGImages", image, true);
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
                           encode(fits ? classImage(numbers) : Raster{numbers}, "png"));

        stems_[index] = image.stem;
    }

    void finish() override {
        destination_.writeLines("class_names.txt", catalog_.classNames());
        std::map<std::string, std::vector<std::string>> lists;
        for (size_t index = 0; index < stems_.size(); ++index) {
            const std::string& stem = stems_[index];
            const std::string& split = catalog_.entries[index].split;
            if (stem.empty()) continue;
            lists[split.empty() ? "train" : split].push_back(stem);
            if (split != "test") lists["trainval"].push_back(stem);
        }
        for (const auto& [split, stems] : lists) destination_.writeLines(vocListOf(split), stems);
    }

private:
    const Catalog& catalog_;
    Destination& destination_;
    std::vector<std::string> stems_;  ///< Empty for an image that failed.
};

}  // namespace

Catalog readMaskFolder(const DatasetPaths& paths, Problems& problems) {
    const Path usual = fs::is_directory(paths.source / "images") || paths.masks.empty()
                           ? paths.source / "images"
                           : paths.source;
    const Path masks = paths.masks.empty() ? paths.source / "masks" : paths.masks;
    const Path folder = paths.images.empty() ? usual : paths.images;
    std::vector<MaskedImages> parts{{listImages(folder), masks}};
    if (resolved(folder) == resolved(masks)) std::erase_if(parts[0].images, Companions::hasSuffix);
    if (parts[0].images.empty()) {
        parts.clear();
        for (const Path& below : foldersUnder(folder, 2)) {
            const Path relative = below.lexically_relative(folder);
            if (fs::is_directory(masks / relative) && !listImages(below).empty())
                parts.push_back({listImages(below), masks / relative, splitOf(relative)});
        }
    }
    if (parts.empty()) throwNoImages(folder);
    return readMasks(paths, parts, masks, {}, {}, problems);
}

Catalog readVoc(const DatasetPaths& paths, Problems& problems) {
    const Path masks = paths.source / "SegmentationClass";
    const Path folder = paths.images.empty() ? paths.source / "JPEGImages" : paths.images;
    std::vector<Path> images = listImages(folder);
    if (images.empty()) throwNoImages(folder);
    // Most of VOC's photographs are there for its other tasks.
    std::set<Path> stems;
    for (const Path& mask : listImages(masks)) stems.insert(mask.stem());
    std::erase_if(images, [&](const Path& image) { return !stems.contains(image.stem()); });
    Catalog catalog = readMasks(paths, {{images, masks}}, masks, paths.source / "SegmentationObject",
                                {{kVocNames.begin(), kVocNames.end()}}, problems);
    std::map<QString, std::string_view> splits;
    for (const std::string_view split : kSplits) {
        const Path list = paths.source / vocListOf(split);
        for (const std::string& line : linesOf(isThere(list) ? readFile(list) : Bytes()))
            splits.emplace(QString::fromStdString(line).trimmed(), split);
    }
    for (CatalogEntry& entry : catalog.entries)
        entry.split = splits[QString::fromStdString(entry.image.stem())];
    return catalog;
}

std::unique_ptr<DatasetWriter> maskFolderWriter(const Catalog& catalog, Destination& destination) {
    catalog.requireFewClasses();
    return std::make_unique<MaskFolderWriter>(catalog, destination);
}

std::unique_ptr<DatasetWriter> vocWriter(const Catalog& catalog, Destination& destination) {
    catalog.requireFewClasses();
    return std::make_unique<VocWriter>(catalog, destination);
}

}  // namespace tapcut
