#include "core/io/prompt_files.h"

#include "core/base/mat_view.h"
#include "core/io/formats/catalog.h"
#include "core/io/masks.h"

namespace tapcut {
namespace {

std::vector<Path> listShapeFiles(const Path& folder) {
    return listFiles(folder, {".json"});
}

void requireFit(const Path& blamed, const Prompts& prompts, cv::Size size) {
    naming(blamed, [&] { normalised(prompts, size); });
}

/// With several objects, an object mark belongs to those whose region is near it.
Prompts combined(Prompts own, const Prompts& common, cv::Size size, bool alone) {
    if (!own.box) own.box = common.box;
    if (own.polygon.empty()) own.polygon = common.polygon;
    if (own.rough.empty()) own.rough = common.rough;
    if (alone && own.marks.empty()) {
        own.marks = common.marks;
        own.clicks = common.clicks;
        return own;
    }
    const cv::Mat1b shared = normalised({.marks = common.marks, .clicks = common.clicks}, size).marks;
    if (shared.empty()) return own;
    const cv::Rect region = own.box.value_or(outlineBounds(own, size));
    cv::Mat1b marks(size, kUnmarked);
    marks.setTo(kBackground, shared == kBackground);
    const cv::Rect near =
        grown(region, own.box ? 0 : std::max(region.width, region.height) / 8) & bounds(marks);
    if (!near.empty()) shared(near).copyTo(marks(near));
    if (!own.marks.empty()) own.marks.copyTo(marks, own.marks != kUnmarked);
    own.marks = marks;
    return own;
}

}  // namespace

PromptFiles::Source::Source(const Path& named, std::vector<Path> (*list)(const Path&)) : path(named) {
    if (std::filesystem::is_directory(named)) {
        folder.emplace(named, list(named));
    } else if (!named.empty()) {
        requireFile(whereStored(named).file);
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
        if (!source->path.empty()) files.push_back(whereStored(source->fileFor(image)).file);
    }
    return files;
}

std::vector<LabelledPrompts> PromptFiles::read(const Path& image, cv::Size size) const {
    Prompts common = literal_;
    requireFit(image, common, size);
    if (const Path file = scribbles_.fileFor(image); !file.empty()) {
        common.marks = readScribbles(file);
        requireImageSize(file, common.marks.size(), size);
    }
    if (const Path file = mask_.fileFor(image); !file.empty()) {
        common.rough = readRoughMask(file);
        requireImageSize(file, common.rough.size(), size);
    }
    const Path file = shapes_.fileFor(image);
    if (file.empty()) return {{"", 1, common}};
    LabelmeFile drawn = readLabelme(file);
    requireImageSize(file, drawn.imageSize, size);
    std::erase_if(drawn.shapes, [](const Shape& shape) { return shape.label == kIgnoredClass; });
    std::vector<LabelledPrompts> all;
    std::map<int, int> numbers;
    for (const Shape& shape : drawn.shapes) {
        const Prompts own = promptsOf(shape, size);
        requireFit(file, own, size);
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
