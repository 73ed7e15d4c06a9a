#include "core/learn/simulate/simulate.h"

#include <numbers>
#include <opencv2/imgproc.hpp>

#include "core/base/mat_view.h"

namespace tapcut {
namespace {

using Contour = std::vector<cv::Point>;

constexpr size_t kMostPartsPerClass = 8;

/// How deep each pixel lies in the mask. Beyond the image counts as outside.
cv::Mat1f depthIn(const cv::Mat1b& mask) {
    cv::Mat1b padded;
    cv::copyMakeBorder(mask, padded, 1, 1, 1, 1, cv::BORDER_CONSTANT, 0);
    cv::Mat1f depth;
    cv::distanceTransform(padded, depth, cv::DIST_L2, cv::DIST_MASK_PRECISE);
    return depth(grown(bounds(depth), -1));
}

double largest(const cv::Mat1f& plane, cv::Point* where = nullptr) {
    double value = 0;
    cv::minMaxLoc(plane, nullptr, &value, nullptr, where);
    return value;
}

cv::Point randomPoint(const cv::Mat1b& mask, cv::RNG& random) {
    Contour points;
    cv::findNonZero(mask, points);
    return points[random.uniform(0, static_cast<int>(points.size()))];
}

Contour longestContour(const cv::Mat1b& mask) {
    std::vector<Contour> contours;
    cv::findContours(mask, contours, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_NONE);
    return contours.empty() ? Contour() : *std::ranges::max_element(contours, {}, &Contour::size);
}

/// A share of the mask's outline, with its detail smoothed away.
Contour arcAlong(const cv::Mat1b& mask, double share, cv::RNG& random) {
    Contour contour = longestContour(mask);
    if (contour.empty()) return {};
    std::rotate(contour.begin(), contour.begin() + random.uniform(0, static_cast<int>(contour.size())),
                contour.end());
    contour.resize(static_cast<size_t>(share * static_cast<double>(contour.size() - 1)) + 1);
    cv::approxPolyDP(Contour(contour), contour, 3, false);
    return contour;
}

/// A gently curving line, both ways from a deep point, that keeps to the middle of its region.
Contour wander(const cv::Mat1f& depth, double length, cv::RNG& random) {
    const double deepest = largest(depth);
    const cv::Point2d start = randomPoint(depth >= deepest * random.uniform(0.25, 0.9), random);
    const double margin = std::min(deepest * 0.25, random.uniform(3.0, 12.0));
    const double heading = random.uniform(0.0, std::numbers::pi);
    Contour line{start};
    for (double angle : {heading, heading + std::numbers::pi}) {
        std::ranges::reverse(line);
        cv::Point2d at = start;
        for (int step = 0; step < length / 8; ++step) {
            const auto ahead = [&](double turn, double distance) {
                return at + distance * cv::Point2d(std::cos(angle + turn), std::sin(angle + turn));
            };
            const auto room = [&](cv::Point point) {
                return bounds(depth).contains(point) ? depth(point) : 0.0F;
            };
            angle += random.gaussian(0.08) +
                     std::clamp(0.06 * (room(ahead(0.5, 12)) - room(ahead(-0.5, 12))), -0.35, 0.35);
            at = ahead(0, 4);
            if (room(at) < margin) break;
            line.emplace_back(at);
        }
    }
    return line;
}

/// A few nearly straight strokes, spread round the object at about this distance.
std::vector<Contour> fenceAround(const cv::Mat1f& away, double gap, cv::RNG& random) {
    Contour ring = longestContour(away < gap);
    cv::convexHull(Contour(ring), ring);
    cv::Mat1b hull(away.size(), 0);
    cv::fillConvexPoly(hull, ring, 255);
    cv::rectangle(hull, bounds(hull), 0, 16);
    ring = longestContour(hull);
    std::erase_if(ring, [&](cv::Point point) { return away(point) < gap / 3; });
    std::vector<Contour> strokes(ring.empty() ? 0 : random.uniform(2, 5));
    const auto at = [&](double share) {
        return ring[static_cast<size_t>(share * static_cast<double>(ring.size())) % ring.size()];
    };
    for (double start = random.uniform(0.0, 1.0); Contour & stroke : strokes) {
        const double length = random.uniform(0.03, 0.18);
        stroke = {at(start), at(start + length / 2), at(start + length)};
        start += random.uniform(0.7, 1.3) / static_cast<double>(strokes.size());
    }
    return strokes;
}

cv::Mat1b scribbles(const cv::Mat1b& truth, cv::RNG& random) {
    const cv::Mat1b object = truth == kObject;
    const double size = std::sqrt(cv::countNonZero(object));
    const double care = random.uniform(0.0, 1.0);
    const bool hasty = care < 0.5;
    const bool thorough = care > 0.65;
    const int thickness = random.uniform(2, 8);
    cv::Mat1b marks(truth.size(), kUnmarked);
    const auto draw = [&](Contour line, uint8_t label, const cv::Mat1f& depth) {
        if (line.empty()) return;
        line.push_back(line.back());
        cv::Mat1b ink(truth.size(), 0);
        cv::polylines(ink, line, false, 255, thickness);
        marks.setTo(label, ink & (depth >= std::min(2.0, largest(depth))));
    };
    const cv::Mat1f inside = depthIn(object);
    for (int strokes = thorough ? random.uniform(2, 6) : random.uniform(1, hasty ? 2 : 3); strokes > 0;
         --strokes) {
        draw(wander(inside, size * (hasty ? random.uniform(0.25, 1.0) : random.uniform(0.6, 3.0)), random),
             kObject, inside);
    }
    if (thorough && random.uniform(0, 2) == 0) {
        draw(arcAlong(inside > largest(inside) * random.uniform(0.15, 0.5), random.uniform(0.3, 1.0), random),
             kObject, inside);
    }
    if (cv::countNonZero(truth == kBackground) == 0 || (!thorough && random.uniform(0, 12) == 0))
        return marks;
    const cv::Mat1f outside = depthIn(truth == kBackground);
    cv::Mat1f away;
    cv::distanceTransform(~object, away, cv::DIST_L2, cv::DIST_MASK_5);
    if (hasty) {
        for (const Contour& stroke : fenceAround(away, 3 + size * random.uniform(0.12, 0.55), random))
            draw(stroke, kBackground, outside);
        return marks;
    }
    for (int strokes = thorough ? random.uniform(2, 6) : random.uniform(1, 5); strokes > 0; --strokes) {
        const double gap = size * (thorough ? random.uniform(0.06, 0.35) : random.uniform(0.12, 0.7));
        const double share = thorough ? random.uniform(0.15, 0.7) : random.uniform(0.06, 0.25);
        draw(random.uniform(0, 3) == 0 ? wander(outside, size * random.uniform(0.5, 2.5), random)
                                       : arcAlong(away < gap, share, random),
             kBackground, outside);
    }
    return marks;
}

/// Tight, as in detection data sets; evenly padded; or loose on every side by its own amount.
cv::Rect box(const cv::Mat1b& object, cv::RNG& random) {
    const cv::Rect tight = cv::boundingRect(object);
    const double size = std::sqrt(tight.area());
    const double style = random.uniform(0.0, 1.0);
    const double even = random.uniform(0.015, 0.09);
    const auto margin = [&] {
        if (style < 0.25) return cvRound(size * random.uniform(0.0, 0.012));
        return cvRound(size * (style < 0.7 ? even : random.uniform(0.0, 0.2)));
    };
    return cv::Rect(tight.tl() - cv::Point{margin(), margin()}, tight.br() + cv::Point{margin(), margin()}) &
           bounds(object);
}

std::vector<cv::Point2f> polygon(const cv::Mat1b& object, int points, cv::RNG& random) {
    const Contour outline = longestContour(object);
    Contour corners = outline;
    const bool byArea = random.uniform(0, 2) == 0;
    const size_t first = byArea ? 3 * points : points;
    for (double tolerance = 0.5; corners.size() > first; tolerance *= 1.15) {
        Contour fewer;
        cv::approxPolyDP(outline, fewer, tolerance, true);
        if (fewer.size() < static_cast<size_t>(points)) break;
        corners = fewer;
    }
    while (corners.size() > static_cast<size_t>(points)) {
        std::vector<double> areas;
        for (size_t i = 0; i < corners.size(); ++i) {
            areas.push_back(
                std::abs((corners[(i + 1) % corners.size()] - corners[i])
                             .cross(corners[(i + corners.size() - 1) % corners.size()] - corners[i])));
        }
        corners.erase(corners.begin() + (std::ranges::min_element(areas) - areas.begin()));
    }
    if (corners.size() < 3) {
        const cv::Rect all = cv::boundingRect(object);
        corners = {all.tl(), {all.br().x, all.y}, all.br(), {all.x, all.br().y}};
    }
    const double jitter = std::sqrt(cv::countNonZero(object)) * random.uniform(0.005, 0.04);
    std::vector<cv::Point2f> result;
    for (const cv::Point corner : corners) {
        const cv::Point2d moved{corner.x + 0.5 + random.gaussian(jitter),
                                corner.y + 0.5 + random.gaussian(jitter)};
        result.emplace_back(std::clamp<double>(moved.x, 0, object.cols),
                            std::clamp<double>(moved.y, 0, object.rows));
    }
    return result;
}

/// As from a network of low resolution: rounded, locally off, and too fat or too thin.
cv::Mat1b roughMask(const cv::Mat1b& object, cv::RNG& random) {
    const double size = std::sqrt(cv::countNonZero(object));
    const double cell = std::max(size * random.uniform(0.03, 0.14), 1.0);
    cv::Mat1f coarse;
    object.convertTo(coarse, CV_32F, 1 / 255.0);
    cv::resize(coarse, coarse, {cvCeil(object.cols / cell), cvCeil(object.rows / cell)}, 0, 0,
               cv::INTER_AREA);
    cv::Mat1f noise(coarse.size());
    random.fill(noise, cv::RNG::NORMAL, random.uniform(-0.25, 0.25), 0.5);
    cv::GaussianBlur(noise, noise, {5, 5}, 1);
    cv::GaussianBlur(coarse, coarse, {5, 5}, 0.8);
    coarse += 4 * noise.mul(coarse).mul(1 - coarse);
    cv::resize(coarse, coarse, object.size(), 0, 0, cv::INTER_LINEAR);
    const cv::Mat1b rough = coarse > 0.5;
    return cv::countNonZero(rough) > 0 ? rough : object;
}

}  // namespace

PromptKind kindOf(Gesture gesture) {
    if (gesture == Gesture::Scribbles || gesture == Gesture::Clicks) return PromptKind::Marks;
    return gesture == Gesture::Box ? PromptKind::Box : PromptKind::Outline;
}

Prompts simulate(const cv::Mat1b& truth, Simulation simulation, cv::RNG& random) {
    constexpr std::array kUsualPoints = {4, 4, 5, 6, 6, 8, 10, 12, 12, 16, 24};
    const cv::Mat1b object = truth == kObject;
    Prompts prompts;
    switch (simulation.gesture) {
        case Gesture::Scribbles:
            prompts.add(Marks::of(scribbles(truth, random)));
            break;
        case Gesture::Box:
            prompts.add(simulation.tight ? cv::boundingRect(object) : box(object, random));
            break;
        case Gesture::RoughMask:
            prompts.add(RoughMask{RunMask(roughMask(object, random))});
            break;
        case Gesture::Polygon: {
            const int usual = kUsualPoints[random.uniform(0, static_cast<int>(kUsualPoints.size()))];
            prompts.add(polygon(object, simulation.points > 0 ? simulation.points : usual, random));
            break;
        }
        case Gesture::Clicks: {
            const cv::Mat1f depth = depthIn(object);
            const double carelessness = std::pow(random.uniform(0.0, 1.0), 2);
            prompts.add(clickAt(randomPoint(depth >= largest(depth) * (1 - 0.6 * carelessness), random)));
            break;
        }
    }
    return prompts;
}

std::optional<Stroke> correctingClick(const cv::Mat1b& mask, const cv::Mat1b& truth, int radius) {
    cv::Point missedAt;
    cv::Point extraAt;
    const double missed = largest(depthIn((truth == kObject) & (mask == 0)), &missedAt);
    const double extra = largest(depthIn((truth == kBackground) & (mask != 0)), &extraAt);
    if (missed == 0 && extra == 0) return {};
    return clickAt(missed > extra ? missedAt : extraAt, missed > extra ? kObject : kBackground,
                   std::min(radius, cvCeil(std::max(missed, extra)) - 1));
}

Stroke strokeThrough(const Stroke& click, const cv::Mat1b& mask, const cv::Mat1b& truth, cv::RNG& random) {
    const cv::Mat1b wrong = (truth == click.label) & (click.label == kObject ? mask == 0 : mask != 0);
    const cv::Mat1f depth =
        depthIn(RunMask(wrong).partsUnder(click.pixels(truth.size())).pixels(bounds(truth)));
    return {Stroke::Kind::Mark, click.label, (click.size + 1) / 2,
            wander(depth, random.uniform(20.0, 120.0), random)};
}

std::vector<cv::Mat1b> objectsOf(const cv::Mat1b& classes) {
    std::vector<cv::Mat1b> objects;
    const auto add = [&](const cv::Mat1b& pixels) {
        cv::Mat1b& truth = objects.emplace_back(classes.size(), kBackground);
        truth.setTo(kObject, pixels);
        truth.setTo(kUnmarked, classes == kUnmarked);
    };
    for (int label = 1; label < kUnmarked; ++label) {
        if (boundsOf(classes, label).empty()) continue;
        const cv::Mat1b pixels = classes == label;
        cv::Mat1i parts;
        cv::Mat1i statistics;
        cv::Mat centres;
        std::vector<std::pair<int, int>> bySize;
        for (int part = cv::connectedComponentsWithStats(pixels, parts, statistics, centres) - 1; part > 0;
             --part) {
            bySize.emplace_back(statistics(part, cv::CC_STAT_AREA), part);
        }
        std::ranges::sort(bySize, std::greater());
        if (2 * bySize[0].first > cv::countNonZero(pixels)) {
            add(pixels);
            continue;
        }
        bySize.resize(std::min(bySize.size(), kMostPartsPerClass));
        for (const auto& [area, part] : bySize) add(parts == part);
    }
    return objects;
}

}  // namespace tapcut
