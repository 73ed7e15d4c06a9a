// A CSV of each object's measurements.
#include <iomanip>
#include <opencv2/imgproc.hpp>

#include "core/io/formats/formats.h"
#include "core/io/formats/rings.h"

namespace tapcut {
namespace {

/// A spreadsheet would run a name that starts like a formula, unless an apostrophe comes first.
std::string textCell(const std::string& words) {
    const bool formula =
        !words.empty() && std::string_view("=+-@\t\r").find(words[0]) != std::string_view::npos;
    return text(std::quoted((formula ? "'" : "") + words, '"', '"'));
}

/// The staircase of pixel corners is up to 41% longer than a slanted edge, so it is straightened first.
double perimeterOf(const RunMask& mask) {
    double length = 0;
    for (const std::vector<Ring>& part : traceParts(mask, RingStyle::Corners)) {
        for (const Ring& ring : part) {
            Ring straight;
            cv::approxPolyDP(ring, straight, 1.2, true);
            length += cv::arcLength(straight.size() >= 4 ? straight : ring, true);
        }
    }
    return length;
}

class CsvWriter final : public DatasetWriter {
public:
    CsvWriter(const Destination& destination, Scale scale)
        : destination_(destination), scale_(std::move(scale)) {}

    std::string add(int /*index*/, const AnnotatedImage& image) override {
        const Annotation& annotation = image.annotation;
        std::string rows;
        for (int number = 1; const AnnotatedObject* object : exportedObjects(annotation)) {
            const cv::Rect box = object->mask.bounds();
            const cv::Moments moments = cv::moments(object->mask.pixels(box), true);
            rows += text(textCell(image.path.filename().string()), ",", number++, ",",
                         textCell(annotation.classes[annotation.classPosition(object->classId)].name), ",",
                         textCell(object->name));
            for (const double length :
                 {moments.m00 * scale_.pixelSize, perimeterOf(object->mask),
                  box.x + 0.5 + moments.m10 / moments.m00, box.y + 0.5 + moments.m01 / moments.m00,
                  1.0 * box.x, 1.0 * box.y, 1.0 * box.width, 1.0 * box.height}) {
                rows += text(",", std::setprecision(9), length * scale_.pixelSize);
            }
            rows += text(",", textCell(scale_.unit), "\r\n");
        }
        return rows;
    }

    void finish(const std::vector<std::string>& rows) override {
        QByteArray bytes =
            "image,object,class,name,area,perimeter,centroid_x,centroid_y,box_x,box_y,box_width,box_height,"
            "unit\r\n";
        for (const std::string& row : rows) bytes += QByteArray::fromStdString(row);
        destination_.write(std::filesystem::is_directory(destination_.root()) ? "objects.csv" : "", bytes);
    }

private:
    const Destination& destination_;
    Scale scale_;
};

}  // namespace

std::unique_ptr<DatasetWriter> csvWriter(const Destination& destination, const Scale& scale) {
    return std::make_unique<CsvWriter>(destination, scale);
}

}  // namespace tapcut
