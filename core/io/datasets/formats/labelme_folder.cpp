#include <opencv2/imgproc.hpp>

#include "core/annotate/rings.h"
#include "core/base/mat_view.h"
#include "core/io/datasets/class_list.h"
#include "core/io/datasets/formats/formats.h"
#include "core/io/datasets/labelme.h"
#include "core/io/files/json_file.h"
#include "core/io/images/image_names.h"

namespace tapcut {
namespace {

constexpr int kLineWidth = 10;  // As labelme draws them.
constexpr int kPointRadius = 5;

RunMask drawnShape(const Shape& shape, cv::Size size) {
    const cv::Rect whole({}, size);
    if (shape.kind == Shape::Kind::Polygon) return maskOfRing(shape.points, RingStyle::Pixels, whole);
    if (shape.kind == Shape::Kind::Mask)
        return RunMask(shape.mask.pixels(shape.mask.bounds() & whole), (shape.mask.bounds() & whole).tl());
    std::vector<cv::Point> points;
    for (const cv::Point2f point : shape.points) points.emplace_back(cvFloor(point.x), cvFloor(point.y));
    const int radius = shape.kind == Shape::Kind::Circle
                           ? cvRound(cv::norm(shape.points[1] - shape.points[0]))
                           : kPointRadius;
    const cv::Rect frame = grown(cv::boundingRect(points), radius) & whole;
    if (frame.empty()) return {};
    cv::Mat1b pixels(frame.size(), 0);
    if (shape.kind == Shape::Kind::Rectangle) {
        cv::rectangle(pixels, cv::boundingRect(points) - frame.tl(), 255, cv::FILLED);
    } else if (shape.kind == Shape::Kind::Line) {
        Stroke{.size = kLineWidth, .points = points}.paint(pixels, 255, frame.tl());
    } else {
        cv::circle(pixels, points[0] - frame.tl(), radius, 255, cv::FILLED);
    }
    return RunMask(pixels, frame.tl());
}

Annotation annotationOf(const Path& path, const Classes& classes, const std::string& background,
                        cv::Size size) {
    const LabelmeFile file = readLabelme(path);
    requireImageSize(path, file.imageSize, size);
    Annotation annotation{size, classes, {}, true};
    for (const Shape& shape : file.shapes) {
        const RunMask mask = drawnShape(shape, size);
        if (shape.object > std::ssize(annotation.objects)) {
            const auto found = std::ranges::find(classes, shape.label, &ObjectClass::name);
            if (found == classes.end() && shape.label != kIgnoredClass && shape.label != kBackgroundClass &&
                shape.label != background) {
                throw FileError(path, "uses the class \"", shape.label,
                                "\", which the list of labels lacks. Add it as a line.");
            }
            const std::string other = shape.label == kIgnoredClass ? kIgnoredClass : kBackgroundClass;
            annotation.objects.push_back({found != classes.end() ? found->id : other});
        }
        // Later shapes cover earlier ones, even those of an object that comes back afterwards.
        for (AnnotatedObject& object : annotation.objects) object.mask = object.mask.without(mask);
        RunMask& own = annotation.objects[shape.object - 1].mask;
        own = own.united(mask);
    }
    std::erase_if(annotation.objects,
                  [](const AnnotatedObject& object) { return object.classId == kBackgroundClass; });
    return annotation;
}

/// People rename an image and its file together, which leaves the old name inside.
Path imageOf(const Path& path, const LabelmeFile& file, const DatasetPaths& paths) {
    const std::vector<Path> folders = paths.images.empty()
                                          ? std::vector{path.parent_path(), path.parent_path() / "images"}
                                          : std::vector{paths.images};
    Path named = findIn(
        folders, paths.images.empty() ? file.imagePath : portablePath(file.imagePath).filename().string());
    const bool isImage = std::ranges::count(imageExtensions(), lowerExtension(named)) > 0;
    if (isImage && isThere(whereStored(named).file)) return named;
    for (const std::string& extension : imageExtensions()) {
        if (Path namesake = findIn(folders, path.stem().string() + extension); isThere(namesake))
            return namesake;
    }
    return isImage || (file.imageData.empty() && named.has_filename()) ? named
                                                                       : folders[0] / (path.stem() += ".png");
}

class LabelmeWriter final : public DatasetWriter {
public:
    LabelmeWriter(const Catalog& catalog, Destination& destination)
        : catalog_(catalog), destination_(destination) {}

    void add(int /*index*/, const AnnotatedImage& image) override {
        const Annotation& annotation = image.annotation;
        std::vector<const AnnotatedObject*> objects = exportedObjects(annotation);
        for (const AnnotatedObject& object : annotation.objects) {
            if (object.classId == kIgnoredClass) objects.push_back(&object);
        }
        Json shapes = Json::array();
        for (int group = 1; const AnnotatedObject* object : objects) {
            const std::string label =
                object->classId == kIgnoredClass
                    ? kIgnoredClass
                    : annotation.classes[annotation.classPosition(object->classId)].name;
            const std::vector<Ring> rings = ringsOf(object->mask, RingStyle::Pixels, false);
            for (const Ring& ring : rings) {
                Json points = Json::array();
                for (const cv::Point2f point : ring) points.push_back({point.x, point.y});
                shapes.push_back({{"label", label},
                                  {"points", points},
                                  {"group_id", rings.size() > 1 ? Json(group) : Json()},
                                  {"description", object->name},
                                  {"shape_type", "polygon"},
                                  {"flags", Json::object()}});
            }
            ++group;
        }
        const Json file{{"version", "5.2.1"},
                        {"flags", Json::object()},
                        {"shapes", shapes},
                        {"imagePath", destination_.writeImage("", image).string()},
                        {"imageData", nullptr},
                        {"imageHeight", annotation.size.height},
                        {"imageWidth", annotation.size.width}};
        destination_.write(image.stem + ".json", dumped(file) + "\n");
    }

    void finish() override {
        std::vector<std::string> labels = catalog_.classNames();
        labels[0] = kBackgroundClass;
        labels.insert(labels.begin(), kIgnoredClass);
        destination_.writeLines("labels.txt", labels);
    }

private:
    const Catalog& catalog_;
    Destination& destination_;
};

}  // namespace

Catalog readLabelmeFolder(const DatasetPaths& paths, Problems& problems) {
    Catalog catalog;
    std::set<std::string> used;
    std::vector<Path> strangers;
    const bool isFolder = std::filesystem::is_directory(paths.source);
    for (const Path& path : isFolder ? listFiles(paths.source, {".json"}) : std::vector{paths.source}) {
        collect(problems, [&] {
            const Bytes bytes = readFile(path);
            if (!looksLikeLabelme(bytes) && Json::accept(bytes.begin(), bytes.end()))
                return strangers.push_back(path);
            const LabelmeFile file = parseLabelme(path, bytes);
            for (const Shape& shape : file.shapes) used.insert(shape.label);
            CatalogEntry& entry =
                catalog.entries.emplace_back(CatalogEntry{imageOf(path, file, paths), {path}});
            if (!file.imageData.empty()) entry.embeddedImage = [path] { return readLabelme(path).imageData; };
        });
    }
    catalog.noteLeftOut(strangers, "is no labelme file");
    std::vector<Path> below = foldersUnder(paths.source, 1);
    std::erase_if(below, [&](const Path& folder) {
        return folder == paths.source || listFiles(folder, {".json"}).empty();
    });
    catalog.noteLeftOut(below, "is a subfolder");
    const Path labels = paths.labels.empty()
                            ? (isFolder ? paths.source : paths.source.parent_path()) / "labels.txt"
                            : paths.labels;
    if (!paths.labels.empty() || isThere(labels)) {
        std::vector<std::string> names = readClassList(catalog.files.emplace_back(labels)).names;
        // A list made only for labelme's window starts with a real class.
        if (!names.empty() && names[0] != kBackgroundClass && paths.labels.empty())
            names.insert(names.begin(), kBackgroundClass);
        naming(labels, [&] { catalog.nameClasses(names); });
    }
    for (const std::string& name : used) {
        if (paths.labels.empty() && name != kIgnoredClass && name != kBackgroundClass)
            naming(paths.source, [&] { catalog.classId(name); });
    }
    for (CatalogEntry& entry : catalog.entries) {
        entry.annotate = [path = entry.files[0], background = catalog.backgroundName](
                             cv::Size size, const Classes& classes) {
            return annotationOf(path, classes, background, size);
        };
    }
    return catalog;
}

std::unique_ptr<DatasetWriter> labelmeWriter(const Catalog& catalog, Destination& destination) {
    return std::make_unique<LabelmeWriter>(catalog, destination);
}

}  // namespace tapcut
