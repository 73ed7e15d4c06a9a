#include <QStringList>
#include <iomanip>

#include "core/annotate/rings.h"
#include "core/io/datasets/formats/formats.h"

#include "core/io/datasets/formats/yolo_layout.h"
#include "core/io/files/json_file.h"

namespace tapcut {
namespace {

class YoloWriter final : public DatasetWriter {
public:
    YoloWriter(const Catalog& catalog, Destination& destination)
        : catalog_(catalog), destination_(destination) {}

    void add(int /*index*/, const AnnotatedImage& image) override {
        destination_.writeImage(Path("images") / image.split, image);
        const cv::Size2d size = image.annotation.size;
        std::vector<std::string> rows;
        for (const AnnotatedObject* object : exportedObjects(image.annotation)) {
            std::string& row = rows.emplace_back(text(image.annotation.classPosition(object->classId)));
            const std::vector<Ring> rings = ringsOf(object->mask, RingStyle::Corners, true);
            for (const cv::Point2f point : rings.front())
                row += text(std::fixed, std::setprecision(6), " ", point.x / size.width, " ",
                            point.y / size.height);
        }
        destination_.writeLines(Path("labels") / image.split / (image.stem + ".txt"), rows);
    }

    void finish() override {
        std::vector<std::string> lines;
        for (const std::string_view split : kSplits) {
            const bool has = std::ranges::count(catalog_.entries, split, &CatalogEntry::split) > 0;
            if (has || split != "test") lines.push_back(text(split, ": images", has ? text("/", split) : ""));
        }
        lines.emplace_back("names:");
        // A JSON string is a YAML string, whatever it holds.
        for (int index = 0; const ObjectClass& one : catalog_.classes)
            lines.push_back(text("  ", index++, ": ", dumped(one.name)));
        destination_.writeLines("data.yaml", lines);
    }

private:
    const Catalog& catalog_;
    Destination& destination_;
};

}  // namespace

std::vector<AnnotatedObject> parseYoloRows(const Path& path, const Bytes& bytes, cv::Size size,
                                           const Classes& classes) {
    std::vector<AnnotatedObject> objects;
    for (int number = 1; const std::string& line : linesOf(bytes)) {
        const auto fail = [&, own = number++](const std::string& cause) {
            throw FileError(path, "line ", own, " ", cause);
        };
        std::vector<double> values;
        for (const QString& word : QString::fromStdString(line).simplified().split(' ', Qt::SkipEmptyParts)) {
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
                "is not a class and three or more points. Export the data set for segmentation, and without "
                "confidences.");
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
    const YoloLayout layout = readYoloLayout(paths);
    Catalog catalog{.files = {layout.namesFile}};
    naming(layout.namesFile, [&] { catalog.nameClasses(layout.names); });
    for (const YoloImage& entry : layout.images) {
        const auto annotate = [path = entry.labels](cv::Size size, const Classes& classes) {
            return Annotation{size, classes,
                              parseYoloRows(path, path.empty() ? Bytes() : readFile(path), size, classes),
                              true};
        };
        catalog.entries.push_back({entry.image, {entry.labels}, annotate, {}, entry.split});
    }
    if (!layout.unusedLabels.empty() && std::ranges::all_of(layout.images, &Path::empty, &YoloImage::labels))
        throw FileError(
            layout.unusedLabels[0],
            "has no image, like all the labels. Give images/ and labels/ the same subfolders and stems.");
    catalog.noteLeftOut(layout.unusedLabels, "has no image");
    return catalog;
}

std::unique_ptr<DatasetWriter> yoloWriter(const Catalog& catalog, Destination& destination) {
    return std::make_unique<YoloWriter>(catalog, destination);
}

}  // namespace tapcut
