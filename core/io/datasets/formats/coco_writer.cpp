#include "core/io/datasets/formats/coco_masks.h"
#include "core/io/datasets/formats/formats.h"
#include "core/io/files/json_file.h"

namespace tapcut {
namespace {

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

/// `usual`, with all that an imported record held over it.
Json withRecord(Json usual, const std::string& record) {
    if (!record.empty()) usual.update(Json::parse(record));
    return usual;
}

/// Imported ids stay. Records with none, or with one that is taken, get the lowest that are free.
void completeIds(Json& records) {
    std::set<Json> taken;
    for (Json& record : records) {
        if (!taken.insert(record["id"]).second) record["id"] = nullptr;
    }
    for (int64_t next = 1; Json & record : records) {
        while (record["id"].is_null() && taken.contains(next)) ++next;
        if (record["id"].is_null()) record["id"] = next++;
    }
}

class CocoWriter final : public DatasetWriter {
public:
    CocoWriter(const Catalog& catalog, Destination& destination)
        : catalog_(catalog),
          destination_(destination),
          imageRoot_(commonFolder(catalog)),
          added_(catalog.entries.size()) {}

    void add(int index, const AnnotatedImage& image) override {
        const cv::Size size = image.annotation.size;
        const Path name = destination_.isFile()
                              ? (resolved(image.path.parent_path() / ".") / image.path.filename())
                                    .lexically_relative(imageRoot_)
                              : destination_.writeImage("images", image);
        Added added{withRecord(
            {{"id", nullptr}, {"file_name", name.string()}, {"width", size.width}, {"height", size.height}},
            image.annotation.record)};
        for (const AnnotatedObject* object : exportedObjects(image.annotation)) {
            const cv::Rect box = object->mask.bounds();
            const Json segmentation{{"size", {size.height, size.width}},
                                    {"counts", compressRunLengths(runLengthsOf(object->mask, size))}};
            // The image and the category are named by their places until all ids are known.
            added.objects.push_back(withRecord({{"id", nullptr},
                                                {"image_id", 0},
                                                {"category_id", 0},
                                                {"iscrowd", object->crowd ? 1 : 0},
                                                {"area", object->mask.area()},
                                                {"bbox", {box.x, box.y, box.width, box.height}},
                                                {"segmentation", segmentation}},
                                               object->record));
            added.objects.back()["category_id"] = image.annotation.classPosition(object->classId);
        }
        added_[index] = std::move(added);
    }

    void finish() override {
        std::erase(added_, std::nullopt);
        Json categories = Json::array();
        for (const ObjectClass& one : catalog_.classes)
            categories.push_back(
                withRecord({{"id", nullptr}, {"name", one.name}, {"supercategory", ""}}, one.record));
        completeIds(categories);
        Json images = Json::array();
        for (std::optional<Added>& one : added_) images.push_back(std::move(one->image));
        completeIds(images);
        Json annotations = Json::array();
        for (size_t place = 0; place < added_.size(); ++place) {
            for (Json& object : added_[place]->objects) {
                object["image_id"] = images[place]["id"];
                object["category_id"] = categories[object["category_id"].get<size_t>()]["id"];
                annotations.push_back(std::move(object));
            }
        }
        completeIds(annotations);
        Json file = withRecord({{"info", Json::object()}, {"licenses", Json::array()}}, catalog_.record);
        file["categories"] = std::move(categories);
        file["images"] = std::move(images);
        file["annotations"] = std::move(annotations);
        destination_.write("annotations.json", dumped(file) + "\n");
    }

private:
    struct Added {
        Json image;
        std::vector<Json> objects;
    };

    const Catalog& catalog_;
    Destination& destination_;
    Path imageRoot_;
    std::vector<std::optional<Added>> added_;
};

}  // namespace

std::unique_ptr<DatasetWriter> cocoWriter(const Catalog& catalog, Destination& destination) {
    return std::make_unique<CocoWriter>(catalog, destination);
}

}  // namespace tapcut
