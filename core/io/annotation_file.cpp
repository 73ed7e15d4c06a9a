#include "core/io/annotation_file.h"

#include <QColor>
#include <QCryptographicHash>
#include <QStandardPaths>

#include "core/io/decode.h"
#include "core/io/json_file.h"

namespace tapcut {
namespace {

constexpr const char* kAnnotationFormat = "tapcut-annotation";
constexpr const char* kClassesFormat = "tapcut-classes";
constexpr const char* kClassesFile = "classes.tapcut";
constexpr const char* kRemedy = "Restore it from a backup, or move it away to start afresh.";
constexpr std::array kStrokeKinds = {"mark", "erase", "fix"};
constexpr int kFarthest = 1'000'000;

Json toJson(const std::vector<ObjectClass>& classes) {
    Json list = Json::array();
    for (const ObjectClass& one : classes)
        list.push_back(
            {{"id", one.id}, {"name", one.name}, {"colour", QColor(one.colour).name().toStdString()}});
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
    for (const Point& point : points) list.insert(list.end(), {point.x, point.y});
    return list;
}

Json toJson(const AnnotatedObject& object) {
    Json json{{"class", object.classId}, {"name", object.name},   {"hidden", object.hidden},
              {"scene", object.inScene}, {"stale", object.stale}, {"strokes", Json::array()}};
    for (const Stroke& stroke : object.strokes) {
        json["strokes"].push_back({{"kind", kStrokeKinds[static_cast<int>(stroke.kind)]},
                                   {"object", stroke.label == kObject},
                                   {"size", stroke.size},
                                   {"points", flattened(stroke.points)}});
    }
    if (object.box) json["box"] = {object.box->x, object.box->y, object.box->width, object.box->height};
    if (!object.polygon.empty()) json["polygon"] = flattened(object.polygon);
    if (!object.rough.empty()) json["rough"] = toJson(object.rough);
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

    std::vector<ObjectClass> classes(const Json& json) const {
        std::vector<ObjectClass> list;
        for (const Json& entry : json.at("classes")) {
            list.push_back({entry.at("id").get<std::string>(), entry.at("name").get<std::string>(),
                            QColor(entry.at("colour").get<std::string>().c_str()).rgb() & 0xffffffU});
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

    AnnotatedObject object(const Json& json) const {
        AnnotatedObject result{json.at("class").get<std::string>(),
                               json.at("name").get<std::string>(),
                               mask(json.at("mask")),
                               json.at("hidden").get<bool>(),
                               json.at("scene").get<bool>(),
                               json.at("stale").get<bool>()};
        for (const Json& entry : json.at("strokes")) {
            const auto kind =
                std::ranges::find(kStrokeKinds, entry.at("kind").get<std::string>()) - kStrokeKinds.begin();
            const Stroke& stroke = result.strokes.emplace_back(Stroke{
                static_cast<Stroke::Kind>(kind), entry.at("object").get<bool>() ? kObject : kBackground,
                entry.at("size").get<int>(), points<int>(entry.at("points"))});
            require(kind < std::ssize(kStrokeKinds) && stroke.size >= 1 && stroke.size <= 10000 &&
                        !stroke.points.empty(),
                    "a stroke is out of range");
        }
        if (json.contains("box")) {
            const std::vector<cv::Point> box = points<int>(json["box"]);
            require(box.size() == 2, "a box needs four numbers");
            result.box = cv::Rect(box[0], cv::Size(box[1]));
        }
        if (json.contains("polygon")) result.polygon = points<float>(json["polygon"]);
        if (json.contains("rough")) result.rough = mask(json["rough"]);
        return result;
    }

    Path path_;
    cv::Size size_;
};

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

QByteArray encodeAnnotation(const Annotation& annotation) {
    Json json{{"format", kAnnotationFormat},
              {"version", kAnnotationVersion},
              {"width", annotation.size.width},
              {"height", annotation.size.height},
              {"done", annotation.done}};
    if (annotation.doubt) json["doubt"] = *annotation.doubt;
    json["classes"] = toJson(annotation.classes);
    json["objects"] = Json::array();
    for (const AnnotatedObject& object : annotation.objects) json["objects"].push_back(toJson(object));
    return QByteArray::fromStdString(dumped(json) + "\n");
}

Annotation decodeAnnotation(const Path& path, const QByteArray& bytes) {
    return readJson(path, bytes, "a tapcut annotation", kRemedy, [&](const Json& json) {
        return AnnotationReader(path, json, kAnnotationFormat).annotation(json);
    });
}

std::vector<ObjectClass> readFolderClasses(const Path& folder) {
    const Path path = folder / kClassesFile;
    if (!std::filesystem::exists(path)) return {};
    return readJson(path, readFile(path), "a list of classes", kRemedy, [&](const Json& json) {
        return AnnotationReader(path, json, kClassesFormat).classes(json);
    });
}

void writeFolderClasses(const Path& folder, const std::vector<ObjectClass>& classes) {
    const Json json{
        {"format", kClassesFormat}, {"version", kAnnotationVersion}, {"classes", toJson(classes)}};
    writeFile(folder / kClassesFile, QByteArray::fromStdString(dumped(json, 2) + "\n"));
}

void shareClasses(Annotation& annotation, std::vector<ObjectClass>& shared) {
    for (const ObjectClass& own : annotation.classes) {
        const bool used = std::ranges::find(annotation.objects, own.id, &AnnotatedObject::classId) !=
                          annotation.objects.end();
        if (!used || std::ranges::find(shared, own.id, &ObjectClass::id) != shared.end()) continue;
        if (std::ranges::find(shared, own.name, &ObjectClass::name) == shared.end()) {
            ObjectClass& added = shared.emplace_back(newClass(own.name, shared));
            added.id = own.id;
            if (std::ranges::find(shared, own.colour, &ObjectClass::colour) == shared.end())
                added.colour = own.colour;
        }
        for (AnnotatedObject& object : annotation.objects) {
            if (object.classId == own.id) object.classId = classNamed(own.name, shared).id;
        }
    }
    annotation.classes = shared;
}

}  // namespace tapcut
