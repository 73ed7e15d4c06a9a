#include "core/io/formats/coco_masks.h"
#include "core/io/formats/formats.h"
#include "core/io/json_file.h"

namespace tapcut {
namespace {

constexpr const char* kCocoFile = "a COCO file of instances";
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
        throw Error("An annotation has a box but no mask. Export the data set with segmentations.");
    RunMask mask;
    for (const Json& ring : segmentation) {
        if (ring.size() > 2 * kMostPolygonPoints)
            throw Error(text("A polygon has more than ", kMostPolygonPoints, " points. Simplify it."));
        if (ring.size() >= 6) mask = mask.united(maskOfCocoRing(ring.get<std::vector<double>>(), size));
    }
    return mask;
}

Path imageFolderOf(const DatasetPaths& paths) {
    if (!paths.images.empty()) return paths.images;
    const Path beside = paths.source.parent_path();
    return std::filesystem::is_directory(beside / "images") ? beside / "images" : beside;
}

class CocoWriter final : public DatasetWriter {
public:
    CocoWriter(const Catalog& catalog, const Destination& destination)
        : catalog_(catalog), destination_(destination) {}

    std::string add(int index, const AnnotatedImage& image) override {
        const cv::Size size = image.annotation.size;
        const Path name = isLoneFile() ? image.path.filename() : destination_.writeImage("images", image);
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
            json["annotations"].push_back({{"id", 0},
                                           {"image_id", index + 1},
                                           {"category_id", image.annotation.classIndex(object->classId)},
                                           {"iscrowd", 0},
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
};

}  // namespace

Catalog readCoco(const DatasetPaths& paths, Problems& /*problems*/) {
    const Path path = paths.source;
    return readJson(path, readFile(path), kCocoFile, kExportAgain, [&](Json file) {
        Catalog catalog{.files = {path}};
        std::map<Json, std::string> classIds;
        for (const Json& category : file.at("categories"))
            classIds[category.at("id")] = category.at("name").get<std::string>();
        for (auto& [id, name] : classIds)
            name = naming(path, [&, own = name] { return classNamed(own, catalog.classes).id; });
        std::map<Json, std::vector<std::pair<std::string, Json>>> byImage;
        for (Json& annotation : file.at("annotations")) {
            const auto found = classIds.find(annotation.at("category_id"));
            if (found == classIds.end())
                throw FileError(path, "uses the category ", dumped(annotation["category_id"]),
                                " without listing it. Add it to \"categories\".");
            const Json image = annotation.at("image_id");
            byImage[image].emplace_back(found->second, std::move(annotation));
        }
        const Path folder = imageFolderOf(paths);
        for (const Json& image : file.at("images")) {
            const Path name = portablePath(image.at("file_name").get<std::string>());
            const cv::Size stated(image.value("width", 0), image.value("height", 0));
            const auto annotate = [path, stated, classes = catalog.classes,
                                   own = std::move(byImage[image.at("id")])](cv::Size size) {
                requireImageSize(path, stated, size);
                Annotation result{size, classes, {}, true};
                for (const auto& entry : own) {
                    result.objects.push_back({entry.first, "", namingJson(path, kCocoFile, kExportAgain, [&] {
                                                  return maskOfAnnotation(entry.second, size);
                                              })});
                }
                return result;
            };
            catalog.entries.push_back(
                {isThere(folder / name) ? folder / name : folder / name.filename(), {}, annotate});
        }
        return catalog;
    });
}

std::unique_ptr<DatasetWriter> cocoWriter(const Catalog& catalog, const Destination& destination) {
    return std::make_unique<CocoWriter>(catalog, destination);
}

}  // namespace tapcut
