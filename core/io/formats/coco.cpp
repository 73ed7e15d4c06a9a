#include "core/io/formats/coco_masks.h"
#include "core/io/formats/formats.h"
#include "core/io/json_file.h"
#include "core/io/masks.h"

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
                             .crowd = crowd.is_boolean() ? crowd.get<bool>() : crowd == 1});
        }
        return drawn;
    }
};

/// By the images' ids. It takes the annotations out of `file`.
std::map<Json, CocoImage> groupByImage(Json& file, const DatasetPaths& paths, Catalog& catalog) {
    std::map<Json, std::string> classIds;
    for (const Json& category : file.at("categories"))
        classIds[idIn(category, "id")] = category.at("name").get<std::string>();
    for (auto& [id, name] : classIds) name = catalog.classId(name);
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

/// The deepest folder that holds all the images.
Path commonFolder(const Catalog& catalog) {
    std::set<Path> folders;
    for (const CatalogEntry& entry : catalog.entries) folders.insert(entry.image.parent_path() / ".");
    Path common;
    for (const Path& folder : folders) {
        if (common.empty()) common = resolved(folder);
        while (*resolved(folder).lexically_relative(common).begin() == "..") common = common.parent_path();
    }
    return common;
}

class CocoWriter final : public DatasetWriter {
public:
    CocoWriter(const Catalog& catalog, const Destination& destination)
        : catalog_(catalog), destination_(destination), imageRoot_(commonFolder(catalog)) {}

    std::string add(int index, const AnnotatedImage& image) override {
        const cv::Size size = image.annotation.size;
        const Path name = isLoneFile() ? (resolved(image.path.parent_path() / ".") / image.path.filename())
                                             .lexically_relative(imageRoot_)
                                       : destination_.writeImage("images", image);
        Json json{{"image",
                   {{"id", index + 1},
                    {"file_name", name.string()},
                    {"width", size.width},
                    {"height", size.height}}},
                  {"annotations", Json::array()}};
        for (const AnnotatedObject* object : exportedObjects(image.annotation)) {
            const cv::Rect box = object->mask.bounds();
            const Json segmentation{{"size", {size.height, size.width}},
                                    {"counts", compressRunLengths(runLengthsOf(object->mask, size))}};
            json["annotations"].push_back(
                {{"id", 0},
                 {"image_id", index + 1},
                 {"category_id", image.annotation.classPosition(object->classId) + 1},
                 {"iscrowd", object->crowd ? 1 : 0},
                 {"area", object->mask.area()},
                 {"bbox", {box.x, box.y, box.width, box.height}},
                 {"segmentation", segmentation}});
        }
        return dumped(json);
    }

    void finish(const std::vector<std::string>& added) override {
        Json file{{"info", Json::object()},
                  {"licenses", Json::array()},
                  {"categories", Json::array()},
                  {"images", Json::array()},
                  {"annotations", Json::array()}};
        for (int id = 1; const ObjectClass& one : catalog_.classes)
            file["categories"].push_back({{"id", id++}, {"name", one.name}, {"supercategory", ""}});
        for (const std::string& part : added) {
            Json json = Json::parse(part);
            file["images"].push_back(json["image"]);
            for (Json& annotation : json["annotations"]) {
                annotation["id"] = file["annotations"].size() + 1;
                file["annotations"].push_back(std::move(annotation));
            }
        }
        destination_.write(isLoneFile() ? "" : "annotations.json",
                           QByteArray::fromStdString(dumped(file) + "\n"));
    }

private:
    bool isLoneFile() const { return lowerExtension(destination_.root()) == ".json"; }

    const Catalog& catalog_;
    const Destination& destination_;
    Path imageRoot_;
};

}  // namespace

Catalog readCoco(const DatasetPaths& paths, Problems& /*problems*/) {
    const Path path = paths.source;
    return readJson(path, readFile(path), kCocoFile, kExportAgain, [&](Json file) {
        Catalog catalog{.files = {path}};
        std::map<Json, CocoImage> byId = groupByImage(file, paths, catalog);
        const std::vector<Path> folders = imageFoldersOf(paths);
        const auto nameOf = [](const Json& image) { return image.at("file_name").get<std::string>(); };
        std::map<Path, int> namesakes;
        for (const Json& image : file.at("images")) ++namesakes[portablePath(nameOf(image)).filename()];
        for (const Json& image : file.at("images")) {
            const cv::Size stated(image.value("width", 0), image.value("height", 0));
            const auto own = std::make_shared<const CocoImage>(std::exchange(byId[idIn(image, "id")], {}));
            const Path blamed = text(path.string(), ", image ", nameOf(image));
            const auto annotate = [blamed, stated, own](cv::Size size,
                                                        const std::vector<ObjectClass>& classes) {
                requireImageSize(blamed, stated, size);
                return Annotation{
                    size, classes,
                    namingJson(blamed, kCocoFile, kExportAgain, [&] { return own->draw(size); }), true};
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

std::unique_ptr<DatasetWriter> cocoWriter(const Catalog& catalog, const Destination& destination) {
    return std::make_unique<CocoWriter>(catalog, destination);
}

}  // namespace tapcut
