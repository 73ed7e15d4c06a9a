#include "core/annotate/rings.h"

#include <opencv2/imgproc.hpp>

#include "core/annotate/labels.h"

namespace tapcut {
namespace {

constexpr double kKeptIou = 0.995;

/// Goes out along a short bridge, round `other`, and back along the same bridge.
void splice(Ring& ring, Ring other) {
    if (ring.empty()) {
        ring = std::move(other);
        return;
    }
    const auto nearestTo = [](Ring& points, cv::Point2f target) {
        return std::ranges::min_element(
            points, {}, [&](cv::Point2f point) { return (point - target).dot(point - target); });
    };
    auto from = nearestTo(ring, other[0]);
    for (size_t round = 0; round < 2 && other.size() > 1; ++round) {
        std::rotate(other.begin(), nearestTo(other, *from), other.end());
        from = nearestTo(ring, other[0]);
    }
    other.insert(other.end(), {other.front(), *from});
    ring.insert(from + 1, other.begin(), other.end());
}

std::vector<Ring> joined(const std::vector<std::vector<Ring>>& parts, double tolerance, bool single) {
    std::vector<Ring> rings;
    for (const std::vector<Ring>& part : parts) {
        if (rings.empty() || !single) rings.emplace_back();
        for (const Ring& ring : part) {
            Ring simple;
            if (tolerance > 0) cv::approxPolyDP(ring, simple, tolerance, true);
            splice(rings.back(), simple.size() >= 4 ? simple : ring);
        }
    }
    for (Ring& ring : rings) ring.resize(std::max<size_t>(ring.size(), 3), cv::Point2f(ring.back()));
    return rings;
}

}  // namespace

std::vector<std::vector<Ring>> traceParts(const RunMask& mask, RingStyle style) {
    if (mask.empty()) return {};
    cv::Mat1b pixels = mask.pixels(mask.bounds());
    // At twice the size every pixel on a contour touches one corner of the original grid.
    if (style == RingStyle::Corners) cv::resize(pixels, pixels, {}, 2, 2, cv::INTER_NEAREST);
    std::vector<std::vector<cv::Point>> contours;
    std::vector<cv::Vec4i> family;
    cv::findContours(pixels, contours, family, cv::RETR_CCOMP, cv::CHAIN_APPROX_SIMPLE);
    const auto ringAt = [&](int index) {
        Ring ring;
        for (const cv::Point point : contours[index]) {
            const cv::Point own =
                style == RingStyle::Corners ? cv::Point((point.x + 1) / 2, (point.y + 1) / 2) : point;
            if (const cv::Point2f next = own + mask.bounds().tl(); ring.empty() || ring.back() != next)
                ring.push_back(next);
        }
        return ring;
    };
    std::vector<std::vector<Ring>> parts;
    for (int index = 0; index < std::ssize(contours); ++index) {
        if (family[index][3] >= 0) continue;
        parts.push_back({ringAt(index)});
        for (int hole = family[index][2]; hole >= 0; hole = family[hole][0])
            parts.back().push_back(ringAt(hole));
    }
    return parts;
}

std::vector<Ring> ringsOf(const RunMask& mask, RingStyle style, bool single) {
    const std::vector<std::vector<Ring>> parts = traceParts(mask, style);
    for (const double tolerance : {1.5, 0.9, 0.6}) {
        std::vector<Ring> rings = joined(parts, tolerance, single);
        RunMask drawn;
        for (const Ring& ring : rings) drawn = drawn.united(maskOfRing(ring, style, mask.bounds()));
        const int64_t wrong = drawn.without(mask).area() + mask.without(drawn).area();
        if (static_cast<double>(wrong) <= (1 - kKeptIou) * static_cast<double>(mask.area())) return rings;
    }
    return joined(parts, 0, single);
}

RunMask maskOfRing(const Ring& ring, RingStyle style, cv::Rect frame) {
    frame &= cv::boundingRect(ring);
    if (frame.empty()) return {};
    cv::Mat1b pixels(frame.size(), 0);
    if (style == RingStyle::Corners) {
        fillPolygon(pixels, frame, ring, 255);
    } else {
        std::vector<cv::Point> points;
        for (const cv::Point2f point : ring)
            points.push_back(cv::Point(cvFloor(point.x), cvFloor(point.y)) - frame.tl());
        cv::fillPoly(pixels, std::vector<std::vector<cv::Point>>{points}, 255);
    }
    return RunMask(pixels, frame.tl());
}

}  // namespace tapcut
