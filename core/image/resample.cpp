#include "core/image/resample.h"

#include <opencv2/imgproc.hpp>

#include "core/base/mat_view.h"

namespace tapcut {
namespace {

constexpr int kLongestWarp = 16000;  // OpenCV's warp holds coordinates in 16 bits.

/// Pixel n of an axis of `target` comes from n * axis[0] + axis[1] of `plane`.
void warp(const cv::Mat& plane, cv::Vec2d x, cv::Vec2d y, const cv::Mat& target) {
    const bool large = std::max({plane.cols, plane.rows, target.cols, target.rows}) > kLongestWarp;
    const int side = large ? cvCeil(kLongestWarp / std::max({x[0], y[0], 1.0})) : kLongestWarp;
    for (int top = 0; top < target.rows; top += side) {
        for (int left = 0; left < target.cols; left += side) {
            const cv::Rect tile = cv::Rect(left, top, side, side) & bounds(target);
            const cv::Rect2d wanted(left * x[0] + x[1], top * y[0] + y[1], tile.width * x[0],
                                    tile.height * y[0]);
            const cv::Rect part = large ? grown(wanted, 3) & bounds(plane) : bounds(plane);
            cv::warpAffine(plane(part), target(tile),
                           cv::Matx23d(x[0], 0, wanted.x - part.x, 0, y[0], wanted.y - part.y), tile.size(),
                           cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, cv::BORDER_REPLICATE);
        }
    }
}

}  // namespace

cv::Mat resized(const cv::Mat& plane, cv::Size size) {
    if (plane.size() == size) return plane;
    cv::Mat result;
    cv::resize(plane, result, size, 0, 0,
               size.width < plane.cols || size.height < plane.rows ? cv::INTER_AREA : cv::INTER_LINEAR);
    return result;
}

cv::Rect toPixels(cv::Rect rect, cv::Rect frame, cv::Size size) {
    const auto corner = [&](cv::Point point) {
        return cv::Point(cvRound(static_cast<double>(point.x - frame.x) * size.width / frame.width),
                         cvRound(static_cast<double>(point.y - frame.y) * size.height / frame.height));
    };
    cv::Rect result(corner(rect.tl()), corner(rect.br()));
    result.width = std::max(result.width, 1);
    result.height = std::max(result.height, 1);
    return result;
}

cv::Mat1b resizedLabels(const cv::Mat1b& labels, cv::Size size) {
    cv::Mat1b result;
    // The exact variant counts in 16.16 bits.
    const bool fits = std::max({labels.cols, labels.rows, size.width, size.height}) <= SHRT_MAX;
    if (!labels.empty())
        cv::resize(labels, result, size, 0, 0, fits ? cv::INTER_NEAREST_EXACT : cv::INTER_NEAREST);
    return result;
}

cv::Mat reframe(const cv::Mat& plane, cv::Rect from, cv::Rect to, cv::Size size, double outside) {
    if (from == to) return resized(plane, size);
    cv::Mat result(size, plane.type(), outside);
    const cv::Rect shared = from & to;
    const cv::Rect target = toPixels(shared, to, size) & cv::Rect({}, size);
    if (shared.empty() || target.empty()) return result;
    if (shared == from && size == to.size()) {
        resized(plane, target.size()).copyTo(result(target));
        return result;
    }
    const auto axis = [](int targetStart, int toStart, int toLength, int length, int fromStart,
                         int fromLength, int planeLength) {
        const double step = static_cast<double>(toLength) / length;
        const double density = static_cast<double>(planeLength) / fromLength;
        return cv::Vec2d(step * density, ((targetStart + 0.5) * step + toStart - fromStart) * density - 0.5);
    };
    const cv::Vec2d x = axis(target.x, to.x, to.width, size.width, from.x, from.width, plane.cols);
    const cv::Vec2d y = axis(target.y, to.y, to.height, size.height, from.y, from.height, plane.rows);
    warp(plane, x, y, result(target));
    return result;
}

cv::Mat1b sampled(const RunMask& mask, cv::Rect frame, cv::Size size) {
    cv::Mat1b plane(size, 0);
    const auto column = [&](int x) {
        return std::clamp(cvCeil(1.0 * (x - frame.x) * size.width / frame.width - 0.5), 0, size.width);
    };
    for (int y = 0; y < size.height; ++y) {
        for (const RunMask::Run run : mask.row(frame.y + cvFloor((y + 0.5) * frame.height / size.height)))
            std::fill(plane[y] + column(run.begin), plane[y] + column(run.end), 255);
    }
    return plane;
}

cv::Mat1b touched(const RunMask& mask, cv::Rect2d frame, cv::Size size) {
    cv::Mat1b plane(size, 0);
    const auto covered = [](int begin, int end, double origin, double scale, int length) {
        return cv::Range(std::clamp(cvFloor((begin - origin) * scale), 0, length),
                         std::clamp(cvCeil((end - origin) * scale), 0, length));
    };
    for (int y = mask.bounds().y; y < mask.bounds().br().y; ++y) {
        const cv::Range rows = covered(y, y + 1, frame.y, size.height / frame.height, size.height);
        for (int row = rows.start; row < rows.end; ++row) {
            for (const RunMask::Run run : mask.row(y)) {
                const cv::Range columns =
                    covered(run.begin, run.end, frame.x, size.width / frame.width, size.width);
                std::fill(plane[row] + columns.start, plane[row] + columns.end, 255);
            }
        }
    }
    return plane;
}

RunMask maskOver(const cv::Mat1b& plane, cv::Rect frame) {
    if (plane.cols < frame.width && plane.rows <= frame.height)
        return RunMask(plane).stretched(plane.size(), frame);
    return RunMask(plane.size() == frame.size() ? plane : resizedLabels(plane, frame.size()), frame.tl());
}

cv::Size scaledToPixels(cv::Size size, double pixels) {
    const double scale = std::sqrt(pixels / size.area());
    // Where one side cannot shrink below a pixel, the other must not take up more than the whole.
    const auto side = [&](int length) {
        return std::clamp(cvRound(length * scale), 1, std::max(cvRound(pixels), 1));
    };
    return {side(size.width), side(size.height)};
}

}  // namespace tapcut
