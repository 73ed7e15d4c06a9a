// A CSV of each object's measurements.
#include <iomanip>

#include "core/annotate/measurements.h"
#include "core/io/datasets/formats/formats.h"

namespace tapcut {
namespace {

/// A spreadsheet would run a name that starts like a formula, unless an apostrophe comes first.
std::string textCell(const std::string& words) {
    const bool formula =
        !words.empty() && std::string_view("=+-@\t\r").find(words[0]) != std::string_view::npos;
    return text(std::quoted((formula ? "'" : "") + words, '"', '"'));
}

class CsvWriter final : public DatasetWriter {
public:
    CsvWriter(const Catalog& catalog, Destination& destination, Scale scale)
        : destination_(destination), scale_(std::move(scale)), rows_(catalog.entries.size()) {}

    void add(int index, const AnnotatedImage& image) override {
        const Annotation& annotation = image.annotation;
        std::string rows;
        for (int number = 1; const AnnotatedObject* object : exportedObjects(annotation)) {
            const auto [area, perimeter, centroid, box] = measure(object->mask);
            rows += text(textCell(image.path.filename().string()), ",", number++, ",",
                         textCell(annotation.classes[annotation.classPosition(object->classId)].name), ",",
                         textCell(object->name));
            for (const double length : {area * scale_.pixelSize, perimeter, centroid.x, centroid.y, box.x,
                                        box.y, box.width, box.height}) {
                rows += text(",", std::setprecision(9), length * scale_.pixelSize);
            }
            rows += text(",", textCell(scale_.unit), "\r\n");
        }
        rows_[index] = rows;
    }

    void finish() override {
        Bytes bytes =
            "image,object,class,name,area,perimeter,centroid_x,centroid_y,box_x,box_y,box_width,box_height,"
            "unit\r\n";
        for (const std::string& row : rows_) bytes += row;
        destination_.write("objects.csv", bytes);
    }

private:
    Destination& destination_;
    Scale scale_;
    std::vector<std::string> rows_;
};

}  // namespace

std::unique_ptr<DatasetWriter> csvWriter(const Catalog& catalog, Destination& destination,
                                         const Scale& scale) {
    return std::make_unique<CsvWriter>(catalog, destination, scale);
}

}  // namespace tapcut
