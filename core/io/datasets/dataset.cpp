#include "core/io/datasets/dataset.h"

#include "core/io/images/decode.h"

namespace tapcut {
namespace {

constexpr int kMostTrainingImages = 400;
constexpr int kMostPromptedImages = 2000;
constexpr double kMostTrainingPixels = 1.2e6;

}  // namespace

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

Dataset::Dataset(const DatasetPaths& paths, const PromptPaths& prompts, Problems& problems) : paths_(paths) {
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
        const MemoryShare share = shareMemoryFor(catalog_.entries[index].image, kBytesToRead);
        const AnnotatedImage image = read(index);
        if (prompts_) prompts_->read(image.path, image.annotation.size);
    });
}

AnnotatedImage Dataset::read(int index) const {
    const CatalogEntry& entry = catalog_.entries[index];
    const bool embedded = entry.embeddedImage != nullptr;
    AnnotatedImage image{entry.image, stems_[index],
                         embedded ? ImageFile(entry.files[0], entry.embeddedImage()) : ImageFile(entry.image),
                         embedded, entry.split};
    image.annotation =
        naming(entry.image, [&] { return entry.annotate(image.file.size(), catalog_.classes); });
    return image;
}

LabelledImage Dataset::load(int index) const {
    AnnotatedImage image = read(index);
    uncoverHidden(catalog_, image.annotation);
    const Annotation& annotation = image.annotation;
    LabelledImage result{.name = image.path.filename().string(),
                         .image = naming(image.path, [&] { return toBgr(image.file.decode()); }),
                         .classes = vouchedPlane(annotation),
                         .unfinished = !annotation.done};
    for (const AnnotatedObject* object : exportedObjects(annotation)) {
        if (catalog_.knowsObjects && !object->inScene) result.objects.push_back(object->mask);
    }
    if (!prompts_) return result;
    for (const LabelledPrompts& one : prompts_->read(image.path, annotation.size))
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

    return all;
}

std::vector<LabelledImage> loadForTraining(const std::vector<Dataset>& datasets, bool balanced) {
    const int share = std::min(
        std::ranges::max_element(datasets, {}, &Dataset::size)->size(),
        (balanced ? kMostPromptedImages : kMostTrainingImages) / static_cast<int>(datasets.size()) + 1);
    std::vector<LabelledImage> images;
    for (const Dataset& dataset : datasets) {
        std::vector<LabelledImage> own(std::min(dataset.size(), share));
        Problems problems;
        collectInParallel(static_cast<int>(own.size()), problems, [&](int index) {
            const auto chosen = static_cast<int>(int64_t{index} * dataset.size() / std::ssize(own));
            const MemoryShare memory = shareMemoryFor(dataset.catalog().entries[chosen].image, kBytesToRead);
            own[index] = dataset.load(chosen);
            own[index].reduceTo(kMostTrainingPixels);
            own[index].rough = dataset.isRough();
        });
        throwIfAny(problems);
        // A small set is repeated, but not so often that it would be learned by heart.
        const size_t copies =
            balanced ? cvCeil(std::sqrt(static_cast<double>(share) / static_cast<double>(own.size()))) : 1;
        for (size_t copy = 0; copy < copies; ++copy) images.insert(images.end(), own.begin(), own.end());
    }
    return images;
}

}  // namespace tapcut
