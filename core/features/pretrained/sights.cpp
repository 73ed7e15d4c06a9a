#include "core/features/pretrained/sights.h"

namespace tapcut {
namespace {

// An overview and a close-up together cost two thirds of one picture at the usual 1024, and are more
// accurate.
constexpr int kOverviewSide = 672;
constexpr int kCloseUpSide = 640;
constexpr int kSmallCloseUpSide = 448;
constexpr int kSmallFrame = 200;
constexpr int kSmallestFrame = 64;
constexpr double kSurroundings = 1.45;  // The least that a frame is longer than its object.
constexpr double kSlimmest = 0.45;      // A frame's short side over its long one, roughly.
constexpr double kAmpleEnlargement =
    1.5;  // With this and the next in the overview, a small object needs no close-up.
constexpr double kAmpleSize = 36;

cv::Range spanAround(double centre, double wanted, int whole) {
    const double rung = std::ceil(2 * std::log2(std::max(wanted / kSmallestFrame, 1.0)));
    const int length = cvRound(kSmallestFrame * std::exp2(rung / 2));
    if (length >= 0.85 * whole) return {0, whole};
    const double step = length / 5.0;
    const int start =
        std::clamp(cvRound(step * std::round((centre - length / 2.0) / step)), 0, whole - length);
    return {start, start + length};
}

}  // namespace

Sight overviewOf(cv::Size image) {
    return {{{}, image}, kOverviewSide};
}

Sight closeUpOf(cv::Rect object, cv::Size image) {
    const double least = kSlimmest * std::max(object.width, object.height);
    const auto span = [&](int start, int length, int whole) {
        return spanAround(start + length / 2.0, kSurroundings * std::max<double>(length, least), whole);
    };
    const cv::Range x = span(object.x, object.width, image.width);
    const cv::Range y = span(object.y, object.height, image.height);
    const cv::Rect frame(x.start, y.start, x.size(), y.size());
    // Mirrored, the network errs in other places than in the overview, even at the same scale.
    if (frame.area() > kSmallFrame * kSmallFrame) return {frame, kCloseUpSide, true};
    const double enlargement = kOverviewSide / std::sqrt(image.area());
    const bool alreadyEnlarged =
        enlargement > kAmpleEnlargement && enlargement * std::sqrt(object.area()) > kAmpleSize;
    return alreadyEnlarged ? overviewOf(image) : Sight{frame, kSmallCloseUpSide, true};
}

}  // namespace tapcut
