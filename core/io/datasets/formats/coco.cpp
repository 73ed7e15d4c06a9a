#include "core/io/datasets/formats/coco_masks.h"
#include "core/io/datasets/formats/formats.h"
#include "core/io/files/json_file.h"
#include "core/io/images/masks.h"

namespace tapcut {
namespace {

constexpr const char* kCocoFile = "a COCO file";
constexpr const char* kExportAgain = "Export it again.";

RunMask maskOfAnnotation(const Json& annotation, cv::Size size) {
    const Json none;
    const Json& segmentation = annotation.contains("segmentation") ? annotation["segmentation"] : none;
    if (segmentation.is_object()) {
        if (segmentation.at("size") != Json{size.height, size.width})
            throw Error("A run-length mask has another size than its image. Export it again.");
        const Json& counts = segmentation.at("counts");
        return maskOfRunLengths(
            counts.is_string() ? expandRunLengths(counts.get<std::string>()) : counts.get<RunLengths>(),
            size);
    }
    if (segmentation.empty())
        throw Error(text("The annotation ", dumped(annotation.value("id", Json())),
                         " has no mask. Export the data set with segmentations."));
    RunMask mask;
    for (const Json& ring : segmentation[0].is_number() ? Json::array({segmentation}) : segmentation) {
        if (ring.size() > 2 * kMostPolygonPoints)
            throw Error(text("A polygon has more than ", kMostPolygonPoints, " points. Simplify it."));
        if (ring.size() >= 6) mask = mask.united(maskOfCocoRing(ring.get<std::vector<double>>(), size));
    }
    return mask;
}

/// COCO's own annotations/instances_val2017.json has its images in val2017/.
std::vector<Path> imageFoldersOf(const DatasetPaths& paths) {
    if (!paths.images.empty()) return {paths.images};
    const Path beside = paths.source.parent_path();
    const Path above = resolved(beside / ".").parent_path();
    const std::string stem = paths.source.stem().string();
    const std::string split = stem.substr(stem.rfind('_') + 1);
    std::vector<Path> folders = {beside / "images", beside / split,           beside / ".",
                                 above / split,     above / "images" / split, above / "images"};
    std::erase_if(folders, [](const Path& folder) { return !isThere(folder); });
    return folders;
}

std::vector<Path> panopticFoldersOf(const DatasetPaths& paths) {
    if (!paths.masks.empty()) return {paths.masks};
    return {Path(paths.source).replace_extension(), paths.source.parent_path() / "panoptic"};
}

/// Some tools write an id as a number in one place and as a string in another.
Json idIn(const Json& object, const char* key) {
    const Json& id = object.at(key);
    return id.is_string() && Json::accept(id.get<std::string>()) && id.get<std::string>().size() < 20
               ? Json::parse(id.get<std::string>())
               : id;
}

/// What a record says beside the keys that an export writes anew.
std::string recordOf(const Json& json, std::initializer_list<std::string_view> rewritten) {
    Json rest = Json::object();
    for (const auto& [key, value] : json.items()) {
        if (std::ranges::count(rewritten, key) == 0) rest[key] = value;
    }
    return dumped(rest);
}

bool hasOnlyLines(const Json& annotation) {
    const auto rings = annotation.find("segmentation");
    const auto isLine = [](const Json& ring) { return ring.is_array() && ring.size() < 6; };
    return rings != annotation.end() && rings->is_array() && !rings->empty() &&
           std::all_of(rings->begin(), rings->end(), isLine);
}

/// An annotation, or a segment of a panoptic one, which has its mask in an image of segment ids.
struct CocoObject {
    std::string classId;
    Json json;
};

struct CocoImage {
    std::vector<CocoObject> objects;
    Path segmentIds;

    std::vector<AnnotatedObject> draw(cv::Size size) const {
        std::map<int, RunMask> segments;
        if (!segmentIds.empty()) {
            const cv::Mat1i ids = readColourCodes(segmentIds);
            requireImageSize(segmentIds, ids.size(), size);
            segments = masksByValue(ids);
        }
        std::vector<AnnotatedObject> drawn;
        for (const auto& [classId, json] : objects) {
            const Json crowd = json.value("iscrowd", Json());
            drawn.push_back({.classId = classId,
                             .mask = segmentIds.empty() ? maskOfAnnotation(json, size)
                                                        : segments[json.at("id").get<int>()],
                             .crowd = crowd.is_boolean() ? crowd.get<bool>() : crowd == 1,
                             .record = recordOf(json, {"image_id", "category_id", "iscrowd", "area", "bbox",
                                                       "segmentation"})});
        }
        return drawn;
    }
};

/// By the images' ids. It takes the annotations out of `file`.
std::map<Json, CocoImage> groupByImage(Json& file, const DatasetPaths& paths, Catalog& catalog) {
    std::map<Json, const Json*> categories;
    for (const Json& category : file.at("categories")) categories[idIn(category, "id")] = &category;
    std::map<Json, std::string> classIds;
    for (const auto& [id, category] : categories) {
        ObjectClass& own =
            classNamed(category->at("name").get<std::string>(), catalog.classes, kMostListedClasses);
        if (own.record.empty()) own.record = recordOf(*category, {"name"});
        classIds[id] = own.id;
    }
    std::map<Json, CocoImage> images;
    int lines = 0;
    for (Json& annotation : file.at("annotations")) {
        CocoImage& image = images[idIn(annotation, "image_id")];
        lines += hasOnlyLines(annotation) ? 1 : 0;
        const auto add = [&](Json& object) {
            const auto found = classIds.find(idIn(object, "category_id"));
            if (found == classIds.end())
                throw Error(text("uses the category ", dumped(object["category_id"]),
                                 " without listing it. Add it to \"categories\"."));
            image.objects.push_back({found->second, std::move(object)});
        };
        if (annotation.contains("segments_info")) {
            image.segmentIds =
                findIn(panopticFoldersOf(paths), annotation.at("file_name").get<std::string>());
            for (Json& segment : annotation["segments_info"]) add(segment);
        } else {
            add(annotation);
        }
    }
    if (lines > 0)
        catalog.notes.push_back(text(paths.source.string(), ": left out ", counted(lines, "annotation"),
                                     " of fewer than three points."));
    return images;
}

}  // namespace

Catalog readCoco(const DatasetPaths& paths, Problems& /*problems*/) {
    const Path path = paths.source;
    return readJson(path, readFile(path), kCocoFile, kExportAgain, [&](Json file) {
        Catalog catalog{.files = {path}, .record = recordOf(file, {"categories", "images", "annotations"})};
        std::map<Json, CocoImage> byId = groupByImage(file, paths, catalog);
        const std::vector<Path> folders = imageFoldersOf(paths);
        const auto nameOf = [](const Json& image) { return image.at("file_name").get<std::string>(); };
        std::map<Path, int> namesakes;
        for (const Json& image : file.at("images")) ++namesakes[portablePath(nameOf(image)).filename()];
        for (const Json& image : file.at("images")) {
            const cv::Size stated(image.value("width", 0), image.value("height", 0));
            const auto own = std::make_shared<const CocoImage>(std::exchange(byId[idIn(image, "id")], {}));
            const Path blamed = text(path.string(), ", image ", nameOf(image));
            const auto annotate = [blamed, stated, own,
                                   record = recordOf(image, {"file_name", "width", "height"})](
                                      cv::Size size, const Classes& classes) {
                requireImageSize(blamed, stated, size);
                return Annotation{
                    .size = size,
                    .classes = classes,
                    .objects = namingJson(blamed, kCocoFile, kExportAgain, [&] { return own->draw(size); }),
                    .done = true,
                    .record = record};
            };
            const bool unique = namesakes[portablePath(nameOf(image)).filename()] == 1;
            catalog.entries.push_back({findIn(folders, nameOf(image), unique), {own->segmentIds}, annotate});
        }
        size_t orphans = 0;
        for (const auto& [id, image] : byId) orphans += image.objects.size();
        if (orphans > 0)
            catalog.notes.push_back(text(path.string(), ": left out ",
                                         counted(static_cast<int64_t>(orphans), "annotation"),
                                         " whose image_id is not among the images."));
        return catalog;
    });
}

}  // namespace tapcut
