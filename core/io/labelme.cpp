#include "core/io/labelme.h"

#include <numbers>

#include "core/io/decode.h"
#include "core/io/formats/catalog.h"
#include "core/io/json_file.h"

namespace tapcut {
namespace {

constexpr double kFarthestPoint = 1e5;

struct ShapeType {
    Shape::Kind kind;
    size_t fewestPoints;
};

std::string optionalString(const Json& json, const char* key) {
    return json.contains(key) && !json[key].is_null() ? json[key].get<std::string>() : std::string();
}

Shape parseShape(const Json& json, const Path& path) {
    using Kind = Shape::Kind;
    static const std::map<std::string, ShapeType> types = {{"", {Kind::Polygon, 3}},
                                                           {"polygon", {Kind::Polygon, 3}},
                                                           {"oriented_rectangle", {Kind::Polygon, 3}},
                                                           {"rotation", {Kind::Polygon, 3}},
                                                           {"quadrilateral", {Kind::Polygon, 3}},
                                                           {"rectangle", {Kind::Rectangle, 2}},
                                                           {"circle", {Kind::Circle, 2}},
                                                           {"line", {Kind::Line, 2}},
                                                           {"linestrip", {Kind::Line, 1}},
                                                           {"point", {Kind::Point, 1}},
                                                           {"mask", {Kind::Mask, 1}}};
    const std::string name = optionalString(json, "shape_type");
    const Json& points = json.at("points");
    if (!types.contains(name) || points.size() < types.at(name).fewestPoints ||
        points.size() > kMostPolygonPoints) {
        throw FileError(path, "has a shape \"", name, "\" of ", points.size(),
                        " points. Draw it again as a polygon of 3 to ", kMostPolygonPoints, " points.");
    }
    Shape shape{types.at(name).kind, json.at("label").get<std::string>()};
    const auto coordinate = [](const Json& value) {
        return std::clamp(value.get<double>(), -kFarthestPoint, kFarthestPoint);
    };
    for (const Json& point : points)
        shape.points.emplace_back(coordinate(point.at(0)), coordinate(point.at(1)));
    if (shape.kind == Kind::Mask) {
        const QImage crop = decode(path, QByteArray::fromBase64(json.at("mask").get<std::string>().c_str()))
                                .image.convertToFormat(QImage::Format_Grayscale8);
        shape.mask = RunMask(asMat(crop, CV_8U), {cvFloor(shape.points[0].x), cvFloor(shape.points[0].y)});
    }
    return shape;
}

}  // namespace

LabelmeFile parseLabelme(const Path& path, const QByteArray& bytes) {
    return readJson(path, bytes, "a labelme file", "Save it again from labelme.", [&](const Json& json) {
        const auto length = [&](const char* key) {
            return json.contains(key) && json[key].is_number() ? json[key].get<int>() : 0;
        };
        LabelmeFile file{{length("imageWidth"), length("imageHeight")},
                         optionalString(json, "imagePath"),
                         QByteArray::fromBase64(optionalString(json, "imageData").c_str()),
                         {}};
        std::map<std::string, int> groups;
        int objects = 0;
        for (const Json& entry : json.at("shapes")) {
            Shape& shape = file.shapes.emplace_back(parseShape(entry, path));
            const bool grouped = entry.contains("group_id") && !entry["group_id"].is_null();
            int& object = grouped ? groups[text(dumped(entry["group_id"]), " ", shape.label)] : shape.object;
            if (object == 0) object = ++objects;
            shape.object = object;
        }
        return file;
    });
}

Prompts promptsOf(const Shape& shape, cv::Size image) {
    const std::vector<cv::Point2f>& points = shape.points;
    Prompts prompts;
    if (shape.kind == Shape::Kind::Polygon) {
        prompts.polygon = points;
    } else if (shape.kind == Shape::Kind::Rectangle) {
        const auto [left, right] = std::ranges::minmax(points, {}, &cv::Point2f::x);
        const auto [top, bottom] = std::ranges::minmax(points, {}, &cv::Point2f::y);
        prompts.box = cv::Rect(cv::Point(cvFloor(left.x), cvFloor(top.y)),
                               cv::Point(cvCeil(right.x), cvCeil(bottom.y)));
    } else if (shape.kind == Shape::Kind::Circle) {
        constexpr int kCorners = 16;
        for (int corner = 0; corner < kCorners; ++corner) {
            const double angle = 2 * std::numbers::pi * corner / kCorners;
            prompts.polygon.emplace_back(cv::Point2d(points[0]) +
                                         cv::norm(points[1] - points[0]) *
                                             cv::Point2d(std::cos(angle), std::sin(angle)));
        }
    } else if (shape.kind == Shape::Kind::Mask) {
        prompts.rough = shape.mask.pixels({{}, image});
    } else {
        prompts.marks = marksOf({{.size = 3, .points = {points.begin(), points.end()}}}, image);
    }
    return prompts;
}

}  // namespace tapcut
