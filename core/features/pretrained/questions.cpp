#include "core/features/pretrained/questions.h"

#include <opencv2/imgproc.hpp>
#include <set>

#include "core/base/mat_view.h"
#include "core/features/plane_math.h"

namespace tapcut {
namespace {

constexpr size_t kMostClicks = 24;
constexpr int kStrokePoints = 4;         // For each label. More of them only confuse the network.
constexpr double kClosestPoints = 0.06;  // Of the sight's side.
constexpr float kMaskSlope = 2.5F;       // Log odds for each pixel from the mask's edge.
constexpr float kMaskCertainty = 8;

std::set<std::string> partsOf(const std::string& question) {
    std::set<std::string> parts;
    std::istringstream stream(question);
    for (std::string part; std::getline(stream, part, '+');) parts.insert(part);
    return parts;
}

cv::Point2f placeOf(cv::Point pixel, cv::Size plane) {
    return {(static_cast<float>(pixel.x) + 0.5F) / static_cast<float>(plane.width),
            (static_cast<float>(pixel.y) + 0.5F) / static_cast<float>(plane.height)};
}

/// From the middle of the first pixel to the middle of the last.
cv::Rect2f placeOf(cv::Rect pixels, cv::Size plane) {
    return {placeOf(pixels.tl(), plane),
            placeOf(pixels.br() - cv::Point(1, 1), plane) + cv::Point2f(1e-4F, 1e-4F)};
}

/// Adds points of the marks, each as far as can be from those before it.
void spreadOver(const cv::Mat1b& marked, bool isObject, std::vector<Evidence::Point>& points) {
    std::vector<cv::Point> pixels;
    cv::findNonZero(marked, pixels);
    if (pixels.empty()) return;
    const cv::Scalar mean = cv::mean(pixels);
    const cv::Point2f middle = placeOf(cv::Point(cv::Point2d(mean[0], mean[1])), marked.size());
    const auto room = [&](cv::Point pixel) {
        const cv::Point2f place = placeOf(pixel, marked.size());
        double nearest = 2 - cv::norm(place - middle) / 4;  // The first point is the most central one.
        for (const Evidence::Point& point : points) {
            if (point.isObject == isObject) nearest = std::min(nearest, cv::norm(place - point.place));
        }
        return nearest;
    };
    for (int count = 0; count < kStrokePoints; ++count) {
        const cv::Point farthest = std::ranges::max(pixels, {}, room);
        if (room(farthest) < kClosestPoints) return;
        points.push_back({placeOf(farthest, marked.size()), isObject});
    }
}

cv::Point innermostOf(const cv::Mat1b& mask) {
    cv::Mat1b outside = ~mask;
    cv::rectangle(outside, bounds(outside), 255);
    cv::Point innermost;
    cv::minMaxLoc(distanceTo(outside), nullptr, nullptr, nullptr, &innermost);
    return innermost;
}

}  // namespace

bool isQuestion(const std::string& name) {
    const std::set<std::string> parts = partsOf(name);
    return !parts.empty() &&
           std::ranges::includes(std::set<std::string>{"box", "region", "extent", "marks", "core", "mask"},
                                 parts);
}

const Stroke* newestMark(const Prompts& prompts) {
    for (size_t index = prompts.size(); index-- > 0;) {
        const Stroke* stroke = std::get_if<Stroke>(&prompts[index]);
        if (stroke != nullptr && stroke->kind == Stroke::Kind::Mark) return stroke;
    }
    return nullptr;
}

Evidence::Evidence(const Prompts& prompts, const Estimate& estimate, const Sight& shown, cv::Size image)
    : sight(shown), imageSize(image) {
    const cv::Rect frame = sight.frame;
    const cv::Size size = sight.maskSize();
    const cv::Rect given = prompts.box(image).value_or(prompts.outlineBounds(image)) & frame;
    hasBox = prompts.box(image).has_value();
    if (!given.empty()) region = placeOf(given - frame.tl(), frame.size());
    outline = prompts.kind() == PromptKind::Outline ? prompts.outline(frame, size) : cv::Mat1b(size, 0);
    score = estimate.empty() ? cv::Mat1f(size, -kCertain)
                             : cv::Mat1f(reframe(estimate.score, estimate.frame, frame, size, -kCertain));

    const Marks ink = prompts.ink(image).marks;
    objectMarks = touched(ink.object, frame, size);
    backgroundMarks = touched(ink.background, frame, size) & ~objectMarks;
    const Stroke* newest = newestMark(prompts);
    for (size_t index = prompts.size(); index-- > 0 && marks.size() < kMostClicks;) {
        const Stroke* stroke = std::get_if<Stroke>(&prompts[index]);
        if (stroke == nullptr || !(stroke->isClick() || stroke == newest)) continue;
        const cv::Point pixel = stroke->points[stroke->points.size() / 2];
        const bool isObject = stroke->label == kObject;
        if (frame.contains(pixel) && (isObject ? ink.object : ink.background).contains(pixel))
            marks.push_back({placeOf(pixel - frame.tl(), frame.size()), isObject});
    }
    if (!prompts.areClicks() || marks.empty()) spreadOver(objectMarks, true, marks);
    spreadOver(backgroundMarks, false, marks);
}

nn::SamQuestion phrased(const std::string& question, const Evidence& evidence) {
    using Kind = nn::SamPoint::Kind;
    const std::set<std::string> parts = partsOf(question);
    const bool mirrored = evidence.sight.mirrored;
    const cv::Mat1b estimated = evidence.score > 0;
    const cv::Rect extent = cv::boundingRect(estimated);
    nn::SamQuestion result;
    const auto add = [&](Kind kind, cv::Point2f place) {
        result.points.push_back({kind, mirrored ? 1 - place.x : place.x, place.y});
    };
    for (const Evidence::Point& point :
         parts.contains("marks") ? evidence.marks : std::vector<Evidence::Point>())
        add(point.isObject ? Kind::Object : Kind::Background, point.place);
    const bool byExtent = parts.contains("extent") && !extent.empty();
    const bool pointed = std::ranges::count(result.points, Kind::Object, &nn::SamPoint::kind) > 0;
    const bool boxed = byExtent || parts.contains("region") || (parts.contains("box") && evidence.hasBox) ||
                       (!pointed && extent.empty());
    const cv::Rect2f box = byExtent ? placeOf(extent, estimated.size()) : evidence.region;
    // Something must say where the object is.
    if (!extent.empty() && (parts.contains("core") || !(pointed || boxed)))
        add(Kind::Object, placeOf(innermostOf(estimated), estimated.size()));
    if (boxed && !box.empty()) {
        add(Kind::TopLeft, {mirrored ? box.br().x : box.x, box.y});
        add(Kind::BottomRight, {mirrored ? box.x : box.br().x, box.br().y});
    }
    if (parts.contains("mask") && !extent.empty()) {
        // The network expects one of its own answers, which grow surer away from the edge.
        cv::Mat1f mask = mapPlanes(
            [](float depth) { return std::clamp(depth * kMaskSlope, -kMaskCertainty, kMaskCertainty); },
            signedDistance(estimated));
        if (mirrored) cv::flip(mask, mask, 1);
        result.mask.assign(mask[0], mask[0] + mask.total());
    }
    return result;
}

}  // namespace tapcut
