#include "core/io/datasets/prompt_files.h"

#include "core/base/mat_view.h"
#include "core/io/datasets/catalog.h"
#include "core/io/images/masks.h"

namespace tapcut {
namespace {

std::vector<Path> listShapeFiles(const Path& folder) {
    return listFiles(folder, {".json"});
}

void addAll(Prompts& prompts, const Prompts& more, bool regions) {
    for (size_t index = 0; index < more.size(); ++index) {
        if (isRegion(more[index]) == regions) prompts.add(more[index]);
    }
}

/// With several objects, an object mark belongs to those whose region is near it.
Prompts combined(const Prompt& own, const Prompts& common, cv::Size size, bool alone) {
    Prompts prompts;
    addAll(prompts, common, true);
    prompts.add(own);
    if (alone) addAll(prompts, common, false);
    Marks shared = common.ink(size).marks;
    if (alone || shared.empty()) return prompts;
    const BoundingBox* box = prompts.find<BoundingBox>();
    const cv::Rect region = box != nullptr ? *box : prompts.outlineBounds(size);
    const cv::Rect near = grown(region, box != nullptr ? 0 : std::max(region.width, region.height) / 8);
    shared = shared.without(shared.all().without(shared.background).without(RunMask(near)))
                 .without(prompts.ink(size).marks.all());
    if (!shared.empty()) prompts.add(shared);
    return prompts;
}

}  // namespace

PromptFiles::Source::Source(const Path& named, std::vector<Path> (*list)(const Path&)) : path(named) {
    if (std::filesystem::is_directory(named)) {
        folder.emplace(named, list(named));
    } else if (!named.empty()) {
        requireFile(named);
    }
}

PromptFiles::PromptFiles(PromptPaths paths)
    : literal_(std::move(paths.literal)),
      scribbles_(paths.scribbles, listImages),
      mask_(paths.mask, listImages),
      shapes_(paths.shapes, listShapeFiles) {}

std::vector<Path> PromptFiles::filesFor(const Path& image) const {
    std::vector<Path> files;
    for (const Source* source : {&scribbles_, &mask_, &shapes_}) {
        if (!source->path.empty()) files.push_back(source->fileFor(image));
    }
    return files;
}

std::vector<LabelledPrompts> PromptFiles::read(const Path& image, cv::Size size) const {
    naming(image, [&] {
        requireFit(literal_, size);
        for (size_t index = 0; index < literal_.size(); ++index) {
            const Stroke* click = std::get_if<Stroke>(&literal_[index]);
            if (click != nullptr && !cv::Rect({}, size).contains(click->points[0]))
                throwOutside(text("The click ", click->points[0].x, ",", click->points[0].y), size);
        }
    });
    Prompts common;
    addAll(common, literal_, true);
    if (const Path file = mask_.fileFor(image); !file.empty()) {
        const cv::Mat1b rough = readRoughMask(file);
        requireImageSize(file, rough.size(), size);
        // That another tool found nothing is an answer, unless there are other prompts to go on.
        const bool alone = literal_.empty() && scribbles_.path.empty() && shapes_.path.empty();
        if (const RunMask pixels(rough > 127); !pixels.empty() || alone) common.add(RoughMask{pixels});
    }
    if (const Path file = scribbles_.fileFor(image); !file.empty()) {
        const cv::Mat1b marks = readScribbles(file);
        requireImageSize(file, marks.size(), size);
        common.add(Marks::of(marks));
    }
    addAll(common, literal_, false);
    const Path file = shapes_.fileFor(image);
    if (file.empty()) return {{"", 1, common}};
    LabelmeFile drawn = readLabelme(file);
    requireImageSize(file, drawn.imageSize, size);
    std::erase_if(drawn.shapes, [](const Shape& shape) { return shape.label == kIgnoredClass; });
    std::vector<LabelledPrompts> all;
    std::map<int, int> numbers;
    for (const Shape& shape : drawn.shapes) {
        const Prompt own = promptOf(shape, size);
        naming(file, [&] { requireFit({own}, size); });
        all.push_back({shape.label, numbers.emplace(shape.object, numbers.size() + 1).first->second,
                       combined(own, common, size, drawn.shapes.size() == 1)});
    }
    return all;
}

std::vector<std::string> PromptFiles::labels() const {
    if (shapes_.path.empty()) return {};
    std::set<std::string> names;
    for (const Path& file : shapes_.folder ? listShapeFiles(shapes_.path) : std::vector{shapes_.path}) {
        try {
            for (const Shape& shape : readLabelme(file).shapes) names.insert(shape.label);
        } catch (const Error&) {
            // It is reported with its image, and must not stop the others.
        }
    }
    names.erase(kIgnoredClass);
    return {names.begin(), names.end()};
}

}  // namespace tapcut
