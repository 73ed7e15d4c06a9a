#include <yaml-cpp/yaml.h>

#include <iomanip>

#include "core/io/formats/formats.h"
#include "core/io/formats/rings.h"
#include "core/io/image_names.h"
#include "core/io/json_file.h"
#include "core/io/labelme.h"

namespace tapcut {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> namesInYaml(const Path& path) {
    try {
        const YAML::Node names = YAML::Load(linesOf(readFile(path)).join('\n').toStdString())["names"];
        if (names.IsSequence()) return names.as<std::vector<std::string>>();
        std::vector<std::string> list;
        for (const auto& [index, name] : names.as<std::map<unsigned, std::string>>()) {
            while (list.size() < std::min<size_t>(index, kMostListedClasses))
                list.push_back(text("class ", list.size()));
            list.push_back(name);
        }
        return list;
    } catch (const YAML::Exception& error) {
        throw FileError(path, "has no usable \"names\" (", error.msg, "). List the classes under that key.");
    }
}

/// The images under any folder named "images", each with the place of its labels.
void findImages(const Path& folder, const Path& labels, int depth,
                std::vector<std::pair<Path, Path>>& found) {
    if (!labels.empty()) {
        std::map<Path, Path> labelFiles;
        for (const Path& file : fs::is_directory(labels) ? listFiles(labels, {".txt"}) : std::vector<Path>())
            labelFiles[file.stem()] = file;
        for (const Path& image : listImages(folder)) found.emplace_back(image, labelFiles[image.stem()]);
    }
    std::set<Path> children;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        if (depth > 0 && entry.is_directory() && !entry.path().filename().string().starts_with('.'))
            children.insert(entry.path().filename());
    }
    for (const Path& name : children) {
        const Path below = labels.empty() ? Path() : labels / name;
        findImages(folder / name, name == "images" ? folder / "labels" : below, depth - 1, found);
    }
}

class YoloWriter final : public DatasetWriter {
public:
    YoloWriter(const Catalog& catalog, const Destination& destination)
        : catalog_(catalog), destination_(destination) {}

    std::string add(int /*index*/, const AnnotatedImage& image) override {
        const cv::Size2d size = image.annotation.size;
        std::vector<std::string> rows;
        for (const AnnotatedObject* object : exportedObjects(image.annotation)) {
            std::string& row = rows.emplace_back(text(image.annotation.classPosition(object->classId)));
            const std::vector<Ring> rings = ringsOf(object->mask, RingStyle::Corners, true);
            for (const cv::Point2f point : rings.front())
                row += text(std::fixed, std::setprecision(6), " ", point.x / size.width, " ",
                            point.y / size.height);
        }
        destination_.writeLines(Path("labels") / (image.stem + ".txt"), rows);
        destination_.writeImage("images", image);
        return {};
    }

    void finish(const std::vector<std::string>& /*added*/) override {
        std::vector<std::string> lines = {"train: images", "val: images", "names:"};
        // A JSON string is a YAML string, whatever it holds.
        for (int index = 0; const ObjectClass& one : catalog_.classes)
            lines.push_back(text("  ", index++, ": ", dumped(one.name)));
        destination_.writeLines("data.yaml", lines);
    }

private:
    const Catalog& catalog_;
    const Destination& destination_;
};

}  // namespace

std::vector<AnnotatedObject> parseYoloRows(const Path& path, const QByteArray& bytes, cv::Size size,
                                           const std::vector<ObjectClass>& classes) {
    std::vector<AnnotatedObject> objects;
    for (int number = 1; const QString& line : linesOf(bytes)) {
        const auto fail = [&, own = number++](const std::string& cause) {
            throw FileError(path, "line ", own, " ", cause);
        };
        std::vector<double> values;
        for (const QString& word : line.simplified().split(' ', Qt::SkipEmptyParts)) {
            bool isNumber = false;
            values.push_back(word.toDouble(&isNumber));
            if (!isNumber || !std::isfinite(values.back()))
                fail(text("has \"", word.left(30).toStdString(),
                          "\", which is not a number. Write numbers with a decimal point and spaces between "
                          "them."));
        }
        if (values.empty()) continue;
        if (values.size() < 7 || values.size() % 2 == 0)
            fail(
                "is not a class and three or more points. Export the data set for segmentation, not "
                "detection.");
        if (values.size() > 2 * kMostPolygonPoints)
            fail(text("has more than ", kMostPolygonPoints, " points. Simplify it."));
        if (values[0] < 0 || values[0] >= static_cast<double>(classes.size()) ||
            values[0] != std::floor(values[0])) {
            fail(text("has the class ", values[0], ", but ", classes.size(),
                      " are named. Add it to the names."));
        }
        Ring ring;
        for (size_t index = 1; index < values.size(); index += 2) {
            if (std::abs(values[index] - 0.5) > 1 || std::abs(values[index + 1] - 0.5) > 1)
                fail("has a point far outside 0 to 1. Divide by the image's width and height.");
            ring.emplace_back(values[index] * size.width, values[index + 1] * size.height);
        }
        objects.push_back({classes[static_cast<size_t>(values[0])].id, "",
                           maskOfRing(ring, RingStyle::Corners, {{}, size})});
    }
    return objects;
}

Catalog readYolo(const DatasetPaths& paths, Problems& /*problems*/) {
    const bool isFolder = fs::is_directory(paths.source);
    const Path root = isFolder ? paths.source : fs::absolute(paths.source).parent_path();
    Path namesFile = paths.labels;
    for (const Path& candidate : {isFolder ? root / "data.yaml" : paths.source, root / "classes.txt",
                                  root / "labels" / "classes.txt"}) {
        if (namesFile.empty() && fs::exists(candidate)) namesFile = candidate;
    }
    if (namesFile.empty())
        throw FileError(root, "has no data.yaml to name its classes. Add one, or name a list with --labels.");
    Catalog catalog{.files = {namesFile}};
    std::vector<std::string> names =
        lowerExtension(namesFile) == ".txt" ? readClassNames(namesFile) : namesInYaml(namesFile);
    // --labels counts from the background, which YOLO's own lists leave out.
    if (paths.labels.empty()) names.insert(names.begin(), catalog.backgroundName);
    naming(namesFile, [&] { catalog.nameClasses(names); });
    std::vector<std::pair<Path, Path>> found;
    findImages(root, {}, 3, found);
    if (found.empty() && !paths.images.empty()) findImages(paths.images, root / "labels", 0, found);
    for (const auto& [image, labels] : found) {
        catalog.entries.push_back(
            {image, {labels}, [path = labels](cv::Size size, const std::vector<ObjectClass>& classes) {
                 return Annotation{
                     size, classes,
                     parseYoloRows(path, path.empty() ? QByteArray() : readFile(path), size, classes), true};
             }});
    }
    return catalog;
}

std::unique_ptr<DatasetWriter> yoloWriter(const Catalog& catalog, const Destination& destination) {
    return std::make_unique<YoloWriter>(catalog, destination);
}

}  // namespace tapcut
