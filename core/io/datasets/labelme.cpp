#include "core/io/datasets/labelme.h"

#include <QByteArray>
#include <numbers>
#include <opencv2/imgproc.hpp>

#include "core/io/datasets/catalog.h"
#include "core/io/files/json_file.h"
#include "core/io/images/decode.h"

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

Bytes fromBase64(const std::string& encoded) {
    return QByteArray::fromBase64(encoded.c_str()).toStdString();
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
        cv::Mat1b crop;
        cv::cvtColor(toBgr(ImageFile(path, fromBase64(json.at("mask").get<std::string>())).decode()), crop,
                     cv::COLOR_BGR2GRAY);
        shape.mask = RunMask(crop, {cvFloor(shape.points[0].x), cvFloor(shape.points[0].y)});
    }
    return shape;
}

}  // namespace

bool looksLikeLabelme(const Bytes& json) {
    return contains(json, "\"imagePath\"") ||
           (contains(json, "\"shapes\"") && !contains(json, "\"categories\""));
}

LabelmeFile parseLabelme(const Path& path, const Bytes& bytes) {
    return readJson(path, bytes, "a labelme file", "Save it again from labelme.", [&](const Json& json) {
        const auto length = [&](const char* key) {
            return json.contains(key) && json[key].is_number() ? json[key].get<int>() : 0;
        };
        LabelmeFile file{{length("imageWidth"), length("imageHeight")},
                         optionalString(json, "imagePath"),
                         fromBase64(optionalString(json, "imageData")),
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

Prompt promptOf(const Shape& shape, cv::Size image) {
    const std::vector<cv::Point2f>& points = shape.points;
    if (shape.kind == Shape::Kind::Polygon) return points;
    if (shape.kind == Shape::Kind::Mask) return RoughMask{shape.mask.within(RunMask(cv::Rect({}, image)))};
    if (shape.kind == Shape::Kind::Rectangle) {
        const auto [left, right] = std::ranges::minmax(points, {}, &cv::Point2f::x);
        const auto [top, bottom] = std::ranges::minmax(points, {}, &cv::Point2f::y);
        return BoundingBox(cv::Point(cvFloor(left.x), cvFloor(top.y)),
                           cv::Point(cvCeil(right.x), cvCeil(bottom.y)));
    }
    if (shape.kind != Shape::Kind::Circle) return Stroke{.size = 3, .points = {points.begin(), points.end()}};
    constexpr int kCorners = 16;
    Vertices polygon;
    for (int corner = 0; corner < kCorners; ++corner) {
        const double angle = 2 * std::numbers::pi * corner / kCorners;
        polygon.emplace_back(cv::Point2d(points[0]) +
                             cv::norm(points[1] - points[0]) * cv::Point2d(std::cos(angle), std::sin(angle)));
    }
    return polygon;
}

}  // namespace tapcut
