#include "core/annotate/marks.h"

#include <opencv2/imgproc.hpp>

#include "core/base/mat_view.h"

namespace tapcut {

cv::Rect Stroke::bounds() const {
    return grown(cv::boundingRect(points), size / 2 + 1);
}

void Stroke::paint(cv::Mat1b& plane, uint8_t value, cv::Point origin) const {
    for (size_t index = 0; index < points.size(); ++index) {
        cv::line(plane, points[index > 0 ? index - 1 : 0] - origin, points[index] - origin, value,
                 std::max(size - 1, std::min(size, 2)));
    }
}

bool Stroke::isClick() const {
    const cv::Rect path = cv::boundingRect(points);
    return kind == Kind::Mark && std::max(path.width, path.height) <= size / 2 + 1;
}

RunMask Stroke::pixels(cv::Size image) const {
    const cv::Rect frame = bounds() & cv::Rect({}, image);
    if (frame.empty()) return {};
    cv::Mat1b plane(frame.size(), 0);
    paint(plane, 255, frame.tl());
    return RunMask(plane, frame.tl());
}

Marks Marks::of(const cv::Mat1b& plane) {
    Marks marks;
    for (const auto& [label, mask] : masksByValue(plane, kUnmarked)) {
        RunMask& usual = label == kObject ? marks.object : marks.background;
        (label <= kObject ? usual : marks.further[label]) = mask;
    }
    return marks;
}

cv::Mat1b Marks::plane(cv::Rect frame) const {
    cv::Mat1b labels(frame.size(), kUnmarked);
    object.paint(labels, kObject, frame.tl());
    background.paint(labels, kBackground, frame.tl());
    for (const auto& [label, mask] : further) mask.paint(labels, label, frame.tl());
    return labels;
}

RunMask Marks::all() const {
    RunMask pixels = object.united(background);
    for (const auto& [label, mask] : further) pixels = pixels.united(mask);
    return pixels;
}

Marks Marks::without(const RunMask& pixels) const {
    Marks rest{object.without(pixels), background.without(pixels)};
    for (const auto& [label, mask] : further) {
        if (const RunMask left = mask.without(pixels); !left.empty()) rest.further[label] = left;
    }
    return rest;
}

Marks Marks::beneath(const Marks& later) const {
    Marks both = without(later.all());
    both.object = both.object.united(later.object);
    both.background = both.background.united(later.background);
    for (const auto& [label, mask] : later.further) both.further[label] = both.further[label].united(mask);
    return both;
}

}  // namespace tapcut
