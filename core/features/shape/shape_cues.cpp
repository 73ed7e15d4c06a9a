#include "core/features/shape/shape_cues.h"

#include <opencv2/imgproc.hpp>

#include "core/features/shape/seeds.h"

namespace tapcut {
namespace {

cv::Mat1b regionOf(const View& view) {
    if (!view.outline.empty()) return view.outline;
    cv::Mat1b region(view.size(), 0);
    if (!view.box.empty()) region(view.box) = 255;
    return region;
}

/// An outline of few corners strays further from the object than a detailed one.
float roughness(const cv::Mat1b& region) {
    std::vector<std::vector<cv::Point>> contours;
    cv::findContours(region, contours, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
    size_t corners = 0;
    for (const std::vector<cv::Point>& contour : contours) {
        std::vector<cv::Point> simple;
        cv::approxPolyDP(contour, simple, 1.5, true);
        corners += simple.size();
    }
    return 4 / static_cast<float>(std::max<size_t>(corners, 4));
}

template <class Function>
cv::Mat1f tabulate(cv::Size size, Function function) {
    cv::Mat1f plane(size);
    for (int y = 0; y < size.height; ++y) {
        float* row = plane[y];
        for (int x = 0; x < size.width; ++x)
            row[x] = function(static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F);
    }
    return plane;
}

}  // namespace

Planes constantCue(Cues& cues) {
    return {cv::Mat1f(cues.view().size(), 1.0F)};
}

Planes regionDistanceCue(Cues& cues) {
    const cv::Mat1b region = regionOf(cues.view());
    const float scale = 1 / std::sqrt(static_cast<float>(cv::countNonZero(region) + 1));
    return {mapPlanes([scale](float distance) { return std::clamp(distance * scale, -1.0F, 1.0F); },
                      signedDistance(region))};
}

Planes regionShapeCues(Cues& cues) {
    const cv::Mat1b region = regionOf(cues.view());
    const cv::Rect2f box = cv::boundingRect(region);
    const auto offCentre = [](float position, float start, float length) {
        return std::abs(2 * (position - start) / std::max(length, 1.0F) - 1);
    };
    const cv::Mat1f u =
        tabulate(region.size(), [&](float x, float) { return offCentre(x, box.x, box.width); });
    const cv::Mat1f v =
        tabulate(region.size(), [&](float, float y) { return offCentre(y, box.y, box.height); });
    return {
        mapPlanes([](float distance) { return distance / (std::abs(distance) + 0.04F); }, cues["distance"]),
        cv::Mat1f(region.size(), roughness(region)),
        mapPlanes([](float a, float b) { return std::min(std::max(a, b), 2.0F); }, u, v),
        mapPlanes([](float a, float b) { return std::min(std::min(a, b), 2.0F); }, u, v)};
}

Planes nearnessCues(Cues& cues) {
    const Seeds& seeds = cues.shared<Seeds>();
    const cv::Size2f size = cues.view().size();
    const cv::Mat1f toBorder = tabulate(cues.view().size(), [&](float x, float y) {
        return std::min(std::min(x, size.width - x), std::min(y, size.height - y));
    });
    return {logOf(distanceTo(seeds.object), 1), logOf(distanceTo(seeds.background), 1), logOf(toBorder, 1)};
}

Planes markLayoutCues(Cues& cues) {
    const Seeds& seeds = cues.shared<Seeds>();
    const cv::Size size = cues.view().size();
    const auto span = [&](const cv::Mat1b& marks) {
        const cv::Rect extent = cv::boundingRect(marks);
        return cv::Mat1f(size, static_cast<float>(std::log(1 + std::hypot(extent.width, extent.height))));
    };
    std::vector<cv::Point> marked;
    cv::findNonZero(seeds.object | seeds.background, marked);
    cv::Mat1b hull(size, 0);
    if (!marked.empty()) {
        cv::convexHull(std::vector(marked), marked);
        cv::fillConvexPoly(hull, marked, 255);
    }
    const cv::Mat1f& nearness = cues["nearness.object"];
    const double reach = cv::countNonZero(seeds.background) > 0 ? cv::mean(nearness, seeds.background)[0]
                                                                : std::log(size.width + size.height);
    return {
        span(seeds.object), span(seeds.background),
        mapPlanes([](float distance) { return distance / (std::abs(distance) + 12); }, signedDistance(hull)),
        nearness - reach};
}

}  // namespace tapcut
