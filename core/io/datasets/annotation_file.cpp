#include "core/io/datasets/annotation_file.h"

#include <QColor>
#include <QCryptographicHash>
#include <QStandardPaths>
#include <utility>

#include "core/io/files/json_file.h"
#include "core/io/images/decode.h"
#include "core/io/images/tiff_file.h"

namespace tapcut {
namespace {

constexpr const char* kAnnotationFormat = "tapcut-annotation";
constexpr const char* kClassesFormat = "tapcut-classes";
constexpr const char* kClassesFile = "classes.tapcut";
constexpr const char* kRemedy = "Restore it from a backup, or move it away to start afresh.";
constexpr std::array kStrokeKinds = {"mark", "erase", "fix"};
constexpr const char* kScribblesKind = "scribbles";
constexpr int kFarthest = 1'000'000;

void addRecord(Json& json, const std::string& record) {
    if (!record.empty()) json["coco"] = Json::parse(record);
}

std::string recordIn(const Json& json) {
    return json.contains("coco") && json["coco"].is_object() ? dumped(json["coco"]) : "";
}

Json toJson(const Classes& classes) {
    Json list = Json::array();
    for (const ObjectClass& one : classes)
        addRecord(
            list.emplace_back(Json{
                {"id", one.id}, {"name", one.name}, {"colour", QColor(one.colour).name().toStdString()}}),
            one.record);
    return list;
}

Json toJson(const RunMask& mask) {
    Json rows = Json::array();
    for (int y = mask.bounds().y; y < mask.bounds().br().y; ++y) {
        Json& row = rows.emplace_back(Json::array());
        for (const RunMask::Run run : mask.row(y)) row.insert(row.end(), {run.begin, run.end});
    }
    return {{"top", mask.bounds().y}, {"rows", rows}};
}

template <class Point>
Json flattened(const std::vector<Point>& points) {
    Json list = Json::array();
    for (const Point& point : points) {
        list.push_back(point.x);
        list.push_back(point.y);
    }
    return list;
}

void addPrompt(Json& object, const Prompt& prompt, size_t place) {
    const auto addRegion = [&](const char* key, Json value) {
        object[key] = std::move(value);
        object["places"][key] = place;
    };
    if (const Stroke* stroke = std::get_if<Stroke>(&prompt)) {
        object["strokes"].push_back({{"kind", kStrokeKinds[static_cast<int>(stroke->kind)]},
                                     {"object", stroke->label == kObject},
                                     {"size", stroke->size},
                                     {"points", flattened(stroke->points)}});
        if (stroke->reading > 0) object["strokes"].back()["reading"] = stroke->reading;
    } else if (const Marks* marks = std::get_if<Marks>(&prompt)) {
        object["strokes"].push_back({{"kind", kScribblesKind},
                                     {"object", toJson(marks->object)},
                                     {"background", toJson(marks->background)}});
    } else if (const BoundingBox* box = std::get_if<BoundingBox>(&prompt)) {
        addRegion("box", {box->x, box->y, box->width, box->height});
    } else if (const Vertices* polygon = std::get_if<Vertices>(&prompt)) {
        addRegion("polygon", flattened(*polygon));
    } else {
        addRegion("rough", toJson(std::get<RoughMask>(prompt).pixels));
    }
}

Json toJson(const AnnotatedObject& object) {
    Json json{{"id", object.id},         {"class", object.classId}, {"name", object.name},
              {"hidden", object.hidden}, {"scene", object.inScene}, {"stale", object.answered.has_value()},
              {"strokes", Json::array()}};
    if (object.answered) json["answered"] = *object.answered;
    if (object.crowd) json["crowd"] = true;
    addRecord(json, object.record);
    for (size_t place = 0; place < object.prompts.size(); ++place)
        addPrompt(json, object.prompts[place], place);
    json["mask"] = toJson(object.mask);
    return json;
}

class AnnotationReader {
public:
    AnnotationReader(Path path, const Json& json, const char* format) : path_(std::move(path)) {
        require(json.is_object() && json.value("format", "") == format, "it is of another kind");
        if (json.at("version").get<int>() > kAnnotationVersion) {
            throw FileError(path_, "is of version ", json["version"], ", and this tapcut reads up to ",
                            kAnnotationVersion, ". Update tapcut.");
        }
    }

    Classes classes(const Json& json) const {
        Classes list;
        for (const Json& entry : json.at("classes")) {
            list.push_back({entry.at("id").get<std::string>(), entry.at("name").get<std::string>(),
                            QColor(entry.at("colour").get<std::string>().c_str()).rgb() & 0xffffffU,
                            recordIn(entry)});
        }
        require(list.size() <= kMostClasses, "it has too many classes");
        return list;
    }

    Annotation annotation(const Json& json) {
        size_ = {json.at("width").get<int>(), json.at("height").get<int>()};
        require(!size_.empty() && 1.0 * size_.width * size_.height <= kMostPixels,
                "its size is out of range");
        Annotation result{size_, classes(json), {}, json.at("done").get<bool>()};
        if (json.contains("doubt")) result.doubt = json["doubt"].get<double>();
        if (json.contains("sketch")) result.sketch = points<float>(json["sketch"]);
        result.record = recordIn(json);
        for (const Json& entry : json.at("objects")) {
            const std::string& id = result.objects.emplace_back(object(entry)).classId;
            require(id == kIgnoredClass || result.classIndex(id) != kUnmarked,
                    "an object's class is missing");
        }
        return result;
    }

private:
    void require(bool condition, const char* cause) const {
        if (!condition) throw FileError(path_, "is damaged (", cause, "). ", kRemedy);
    }

    template <class T>
    std::vector<cv::Point_<T>> points(const Json& json) const {
        const auto values = json.get<std::vector<double>>();
        require(values.size() % 2 == 0 &&
                    std::ranges::all_of(values, [](double value) { return std::abs(value) <= kFarthest; }),
                "a point is out of range");
        std::vector<cv::Point_<T>> result;
        for (size_t index = 0; index < values.size(); index += 2)
            result.emplace_back(static_cast<T>(values[index]), static_cast<T>(values[index + 1]));
        return result;
    }

    RunMask mask(const Json& json) const {
        const int top = json.at("top").get<int>();
        std::vector<std::vector<RunMask::Run>> rows;
        for (const Json& row : json.at("rows")) {
            const auto edges = row.get<std::vector<int>>();
            const bool ascending = std::ranges::adjacent_find(edges, std::greater_equal()) == edges.end();
            require(edges.size() % 2 == 0 && ascending &&
                        (edges.empty() || (edges.front() >= 0 && edges.back() <= size_.width)),
                    "a mask's row is out of order");
            std::vector<RunMask::Run>& runs = rows.emplace_back();
            for (size_t index = 0; index < edges.size(); index += 2)
                runs.push_back({edges[index], edges[index + 1]});
        }
        require(top >= 0 && top + std::ssize(rows) <= size_.height, "a mask leaves the image");
        return {top, rows};
    }

    Prompt stroke(const Json& json) const {
        const auto name = json.at("kind").get<std::string>();
        if (name == kScribblesKind)
            return Marks{mask(json.at("object")), {}}.beneath({{}, mask(json.at("background"))});
        const auto kind = std::ranges::find(kStrokeKinds, name) - kStrokeKinds.begin();
        const Stroke result{static_cast<Stroke::Kind>(kind),
                            json.at("object").get<bool>() ? kObject : kBackground, json.at("size").get<int>(),
                            points<int>(json.at("points")), json.value("reading", 0)};
        require(kind < std::ssize(kStrokeKinds) && result.size >= 1 && result.size <= 10000 &&
                    !result.points.empty() && result.reading >= 0 && result.reading <= kReadings,
                "a stroke is out of range");
        return result;
    }

    /// Version 1 has no places, and its regions come before its strokes.
    Prompts prompts(const Json& json) const {
        std::multimap<size_t, Prompt> regions;
        const Json places = json.value("places", Json::object());
        const auto placeOf = [&](const char* key) { return places.value(key, size_t{0}); };
        if (json.contains("rough")) regions.emplace(placeOf("rough"), RoughMask{mask(json["rough"])});
        if (json.contains("box")) {
            const std::vector<cv::Point> box = points<int>(json["box"]);
            require(box.size() == 2, "a box needs four numbers");
            regions.emplace(placeOf("box"), BoundingBox(box[0], cv::Size(box[1])));
        }
        if (json.contains("polygon") && !json["polygon"].empty())
            regions.emplace(placeOf("polygon"), points<float>(json["polygon"]));
        Prompts result;
        auto region = regions.begin();
        for (const Json& entry : json.at("strokes")) {
            for (; region != regions.end() && region->first <= result.size(); ++region)
                result.add(region->second);
            result.add(stroke(entry));
        }
        for (; region != regions.end(); ++region) result.add(region->second);
        return result;
    }

    AnnotatedObject object(const Json& json) const {
        AnnotatedObject result{json.at("class").get<std::string>(),
                               json.at("name").get<std::string>(),
                               mask(json.at("mask")),
                               json.at("hidden").get<bool>(),
                               json.at("scene").get<bool>(),
                               json.value("id", 0),
                               prompts(json)};
        require(result.id >= 0 && result.id < INT_MAX / 2, "an id is out of range");
        if (json.at("stale").get<bool>()) result.answered = json.value("answered", size_t{0});
        result.crowd = json.value("crowd", false);
        result.record = recordIn(json);
        return result;
    }

    Path path_;
    cv::Size size_;
};

/// The list of classes is named and rescued as the annotation of this path would be.
Path classesOwner(const Path& folder) {
    return (folder / kClassesFile).replace_extension();
}

Bytes encodeClasses(const FolderClasses& shared) {
    Json json{
        {"format", kClassesFormat}, {"version", kAnnotationVersion}, {"classes", toJson(shared.classes)}};
    addRecord(json, shared.record);
    return dumped(json, 2) + "\n";
}

}  // namespace

Path annotationPathOf(const Path& image) {
    return image.string() + ".tapcut";
}

Path refugeOf(const Path& image) {
    const QByteArray key =
        QCryptographicHash::hash(resolved(image).c_str(), QCryptographicHash::Blake2b_160).toHex();
    return Path(QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation).toStdString()) /
           "tapcut" / "unsaved" / text(key.constData(), ".tapcut");
}

Path newestAnnotationOf(const Path& image) {
    const Path beside = annotationPathOf(image);
    const Path refuge = refugeOf(image);
    std::error_code ignored;
    // A file that is not there has the earliest time of all.
    return isThere(refuge) && std::filesystem::last_write_time(refuge, ignored) >=
                                  std::filesystem::last_write_time(beside, ignored)
               ? refuge
               : beside;
}

Bytes encodeAnnotation(const Annotation& annotation) {
    Json json{{"format", kAnnotationFormat},
              {"version", kAnnotationVersion},
              {"width", annotation.size.width},
              {"height", annotation.size.height},
              {"done", annotation.done}};
    if (annotation.doubt) json["doubt"] = *annotation.doubt;
    if (!annotation.sketch.empty()) json["sketch"] = flattened(annotation.sketch);
    addRecord(json, annotation.record);
    json["classes"] = toJson(annotation.classes);
    json["objects"] = Json::array();
    for (const AnnotatedObject& object : annotation.objects) json["objects"].push_back(toJson(object));
    return dumped(json) + "\n";
}

Annotation decodeAnnotation(const Path& path, const Bytes& bytes) {
    return readJson(path, bytes, "a tapcut annotation", kRemedy, [&](const Json& json) {
        return AnnotationReader(path, json, kAnnotationFormat).annotation(json);
    });
}

std::vector<Path> orphanedAnnotations(const Path& folder) {
    std::vector<Path> files = listFiles(folder, {".tapcut"});
    std::erase_if(files, [](const Path& file) {
        const StoredImage image = whereStored(Path(file).replace_extension());
        const bool found = image.page == 0 ? isThere(image.file)
                                           : std::cmp_less_equal(image.page, tiffPages(image.file)->size());
        return found || file.filename() == kClassesFile;
    });
    return files;
}

FolderClasses readFolderClasses(const Path& folder) {
    const Path path = newestAnnotationOf(classesOwner(folder));
    if (!isThere(path)) return {};
    return readJson(path, readFile(path), "a list of classes", kRemedy, [&](const Json& json) {
        return FolderClasses{AnnotationReader(path, json, kClassesFormat).classes(json), recordIn(json)};
    });
}

bool folderClassesAreRescued(const Path& folder) {
    return isThere(refugeOf(classesOwner(folder)));
}

void writeFolderClasses(const Path& folder, const FolderClasses& shared) {
    const Bytes bytes = encodeClasses(shared);
    const Path refuge = refugeOf(classesOwner(folder));
    try {
        writeFile(folder / kClassesFile, bytes);
        std::error_code ignored;
        std::filesystem::remove(refuge, ignored);
    } catch (const Error&) {
        writeFile(refuge, bytes);
    }
}

}  // namespace tapcut
