#include "core/annotate/measurements.h"

#include <opencv2/imgproc.hpp>

#include "core/annotate/rings.h"

namespace tapcut {
namespace {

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

}  // namespace

Measurements measure(const RunMask& mask) {
    const cv::Rect box = mask.bounds();
    const cv::Moments moments = cv::moments(mask.pixels(box), true);
    return {moments.m00,
            perimeterOf(mask),
            {box.x + 0.5 + moments.m10 / moments.m00, box.y + 0.5 + moments.m01 / moments.m00},
            box};
}

}  // namespace tapcut
