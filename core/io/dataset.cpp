#include "core/io/dataset.h"

#include "core/base/parallel.h"
#include "core/io/images.h"

namespace tapcut {
namespace {

constexpr int kMostTrainingImages = 400;
constexpr double kMostTrainingPixels = 1.2e6;

/// COCO and YOLO let objects overlap in no order. One that later ones would hide altogether goes on top.
void uncoverHidden(const Catalog& catalog, Annotation& annotation) {
    if (catalog.format != DatasetFormat::Coco && catalog.format != DatasetFormat::Yolo) return;
    std::vector<AnnotatedObject>& objects = annotation.objects;
    std::vector<AnnotatedObject> hidden;
    for (size_t index = objects.size(); index-- > 0;) {
        RunMask visible = objects[index].mask;
        for (size_t later = index + 1; later < objects.size(); ++later)
            visible = visible.without(objects[later].mask);
        if (!visible.empty()) continue;
        hidden.push_back(objects[index]);
        objects.erase(objects.begin() + static_cast<ptrdiff_t>(index));
    }
    std::ranges::stable_sort(hidden, std::greater(),
                             [](const AnnotatedObject& object) { return object.mask.area(); });
    objects.insert(objects.end(), hidden.begin(), hidden.end());
}

}  // namespace

Dataset::Dataset(const DatasetPaths& paths, const PromptPaths& prompts, Problems& problems) {
    const size_t before = problems.size();
    collect(problems, [&] { catalog_ = readCatalog(paths, problems); });
    if (size() == 0 && problems.size() == before)
        problems.push_back(
            text(paths.source.string(),
                 ": holds no annotated image, so the data set is empty. Annotate some, and mark them done."));
    collect(problems, [&] {
        if (!prompts.empty()) prompts_.emplace(prompts);
    });
    std::set<std::string> taken;
    for (const CatalogEntry& entry : catalog_.entries) {
        std::string stem = entry.image.stem().string();
        for (int copy = 2; !taken.insert(stem).second; ++copy)
            stem = text(entry.image.stem().string(), "-", copy);
        stems_.push_back(stem);
    }
}

void Dataset::check(Problems& problems) const {
    collect(problems, [&] { catalog_.requireFewClasses(); });
    collectInParallel(size(), problems, [this](int index) {
        const AnnotatedImage image = read(index);
        if (prompts_) prompts_->read(image.path, image.annotation.size);
    });
}

AnnotatedImage Dataset::read(int index) const {
    return read(index, nullptr);
}

AnnotatedImage Dataset::read(int index, cv::Mat3b* pixels) const {
    const CatalogEntry& entry = catalog_.entries[index];
    AnnotatedImage image{entry.image, stems_[index], {}, entry.embeddedImage != nullptr, entry.split};
    if (image.embedded) {
        image.file = entry.embeddedImage();
    } else if (whereStored(entry.image).page == 0) {
        image.file = readFile(entry.image);
    }
    const Path& blamed = image.embedded ? entry.files[0] : entry.image;
    cv::Size size = sizeOfJpeg(blamed, image.file);
    if (pixels != nullptr || size.empty()) {
        const Decoded decoded = image.embedded ? decode(blamed, image.file) : image.decode();
        size = decoded.size();
        if (pixels != nullptr) *pixels = toBgr(decoded);
    }
    image.annotation = entry.annotate(size, catalog_.classes);
    return image;
}

LabelledImage Dataset::load(int index) const {
    cv::Mat3b pixels;
    AnnotatedImage image = read(index, &pixels);
    uncoverHidden(catalog_, image.annotation);
    const Annotation& annotation = image.annotation;
    // An unfinished scene is only a guess away from its strokes.
    const bool strokesOnly = !annotation.done && hasSceneStrokes(annotation);
    LabelledImage result{image.path.filename().string(), pixels,
                         strokesOnly ? strokePlane(annotation) : classPlane(annotation)};
    for (const AnnotatedObject* object : exportedObjects(annotation)) {
        if (catalog_.knowsObjects && !object->inScene) result.objects.push_back(object->mask);
    }
    if (!prompts_) return result;
    for (const LabelledPrompts& one : prompts_->read(image.path, pixels.size()))
        result.given.push_back(one.prompts);
    return result;
}

std::vector<Path> Dataset::files() const {
    std::vector<Path> all = catalog_.files;
    for (const CatalogEntry& entry : catalog_.entries) {
        all.push_back(entry.image);
        all.insert(all.end(), entry.files.begin(), entry.files.end());
        if (prompts_) std::ranges::copy(prompts_->filesFor(entry.image), std::back_inserter(all));
    }
    std::erase(all, Path());
    for (Path& file : all) file = whereStored(file).file;
    return all;
}

bool Dataset::continuesExport(const Path& output, DatasetFormat format) const {
    if (format == DatasetFormat::Csv || !std::filesystem::is_directory(output)) return false;
    const std::optional<DatasetPlace> place = locateDataset({.source = output});
    // A stray JSON file is no data set.
    if (!place || (place->format == DatasetFormat::Coco && place->source != output / "annotations.json"))
        return false;
    Problems unreadable;
    const Dataset earlier({.source = output}, {}, unreadable);
    const std::set<std::string> own(stems_.begin(), stems_.end());
    const auto stays =
        std::ranges::find_if(earlier.stems_, [&](const std::string& stem) { return !own.contains(stem); });
    // These name their classes in each record, and are the last that a folder is searched for.
    const bool selfContained = format == DatasetFormat::Coco || format == DatasetFormat::Labelme;
    const char* remedy = " Write somewhere else, or give --overwrite.";
    if (place->format != format) {
        const bool mayBeTheSource =
            place->format == catalog_.format || place->format == DatasetFormat::Tapcut;
        if (stays == earlier.stems_.end() && (selfContained || !mayBeTheSource)) return false;
        throw FileError(output, "holds a data set as ", nameOf(place->format),
                        ", which this one would hide or spoil.", remedy);
    }
    const std::vector<ObjectClass>& before = earlier.catalog_.classes;
    const bool keepsIndices =
        std::ranges::mismatch(before, catalog_.classes, {}, &ObjectClass::name, &ObjectClass::name).in1 ==
        before.end();
    if (stays != earlier.stems_.end() && !keepsIndices && !selfContained)
        throw FileError(output, "holds other images, such as ", *stays, ", whose classes would be renamed.",
                        remedy);
    return true;
}

int64_t Dataset::exportTo(const Path& output, DatasetFormat format, const Scale& scale,
                          const Watchers& watchers, bool overwrite) const {
    const Destination destination(output, files(), overwrite || continuesExport(output, format));
    std::unique_ptr<DatasetWriter> writer;
    switch (format) {
        case DatasetFormat::Masks:
            writer = maskFolderWriter(catalog_, destination);
            break;
        case DatasetFormat::Voc:
            writer = vocWriter(catalog_, destination);
            break;
        case DatasetFormat::Coco:
            writer = cocoWriter(catalog_, destination);
            break;
        case DatasetFormat::Yolo:
            writer = yoloWriter(catalog_, destination);
            break;
        case DatasetFormat::Labelme:
            writer = labelmeWriter(catalog_, destination);
            break;
        default:
            writer = csvWriter(destination, scale);
            break;
    }
    std::vector<std::optional<std::string>> perImage(size());
    std::atomic<int64_t> objects = 0;
    std::atomic<int> done = 0;
    Problems problems;
    collectInParallel(size(), problems, [&](int index) {
        if (watchers.cancel.requested()) return;
        AnnotatedImage image = read(index);
        if (format == DatasetFormat::Masks || format == DatasetFormat::Voc ||
            format == DatasetFormat::Labelme)
            uncoverHidden(catalog_, image.annotation);
        perImage[index] = writer->add(index, image);
        objects += std::ssize(exportedObjects(image.annotation));
        watchers.progress("converting", static_cast<double>(++done) / size());
    });
    std::vector<std::string> added;
    for (const std::optional<std::string>& one : perImage) {
        if (one) added.push_back(*one);
    }
    if (!added.empty() && !watchers.cancel.requested()) collect(problems, [&] { writer->finish(added); });
    throwIfAny(problems);
    return objects;
}

std::vector<LabelledImage> loadForTraining(const std::vector<Dataset>& datasets, bool balanced) {
    const int share = std::min(std::ranges::max_element(datasets, {}, &Dataset::size)->size(),
                               kMostTrainingImages / static_cast<int>(datasets.size()) + 1);
    std::vector<LabelledImage> images;
    for (const Dataset& dataset : datasets) {
        std::vector<LabelledImage> own(std::min(dataset.size(), share));
        parallelFor(static_cast<int>(own.size()), [&](int index) {
            own[index] = dataset.load(static_cast<int>(int64_t{index} * dataset.size() / std::ssize(own)));
            own[index].reduceTo(kMostTrainingPixels);
        });
        for (size_t copy = 0; copy < (balanced ? share / own.size() : 1); ++copy)
            images.insert(images.end(), own.begin(), own.end());
    }
    return images;
}

}  // namespace tapcut
