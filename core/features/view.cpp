#include "core/features/view.h"

#include <cstring>
#include <opencv2/imgproc.hpp>

#include "core/base/mat_view.h"

namespace tapcut {
namespace {

constexpr size_t kSmallestHalved = 500'000;

cv::Mat resized(const cv::Mat& plane, cv::Size size) {
    if (plane.size() == size) return plane;
    cv::Mat result;
    cv::resize(plane, result, size, 0, 0, size.width < plane.cols ? cv::INTER_AREA : cv::INTER_LINEAR);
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

}  // namespace

cv::Rect Estimate::boundsAbove(double least, int margin) const {
    const cv::Rect2d own = grown(cv::boundingRect(score > least), margin);
    const double scaleX = static_cast<double>(frame.width) / score.cols;
    const double scaleY = static_cast<double>(frame.height) / score.rows;
    return cv::Rect2d(frame.x + own.x * scaleX, frame.y + own.y * scaleY, own.width * scaleX,
                      own.height * scaleY);
}

cv::Mat1b resizedLabels(const cv::Mat1b& labels, cv::Size size) {
    cv::Mat1b result;
    if (!labels.empty()) cv::resize(labels, result, size, 0, 0, cv::INTER_NEAREST_EXACT);
    return result;
}

cv::Mat1b resizedMarks(const cv::Mat1b& marks, cv::Size size) {
    if (marks.size() == size) return marks;
    if (size.width > marks.cols) return resizedLabels(marks, size);
    cv::Mat1b result(size, kUnmarked);
    cv::Mat1i votes(size, 0);
    const std::vector<uint8_t> blank(64, kUnmarked);
    for (int y = 0; y < marks.rows; ++y) {
        const auto row = static_cast<int>((y + 0.5) * size.height / marks.rows);
        for (int start = 0; start < marks.cols; start += 64) {
            const int end = std::min(start + 64, marks.cols);
            if (std::memcmp(marks[y] + start, blank.data(), end - start) == 0) continue;
            for (int x = start; x < end; ++x) {
                if (marks(y, x) == kUnmarked) continue;
                const auto column = static_cast<int>((x + 0.5) * size.width / marks.cols);
                // Boyer and Moore's vote finds the majority among any number of classes.
                if (votes(row, column) == 0) result(row, column) = marks(y, x);
                votes(row, column) += marks(y, x) == result(row, column) ? 1 : -1;
            }
        }
    }
    return result;
}

Pyramid::Pyramid(const cv::Mat3b& image) : levels_{image} {
    while (levels_.back().total() > kSmallestHalved &&
           std::min(levels_.back().rows, levels_.back().cols) >= 4) {
        const cv::Mat3b& last = levels_.back();
        const cv::Size half = last.size() / 2;
        cv::Mat3b next = resized(last(cv::Rect({}, half * 2)), half);
        levels_.push_back(next);
    }
}

cv::Mat3b Pyramid::sample(cv::Rect frame, cv::Size size) const {
    size_t level = 0;
    while (level + 1 < levels_.size() && frame.width >> (level + 1) >= size.width &&
           frame.height >> (level + 1) >= size.height) {
        ++level;
    }
    const cv::Mat3b& source = levels_[level];
    const cv::Rect part =
        toPixels(frame, {{}, source.size() * (1 << level)}, source.size()) & tapcut::bounds(source);
    return resized(part.empty() ? image()(frame) : source(part), size);
}

View::View(const Pyramid& pyramid, const Prompts& prompts, cv::Rect frameInImage, cv::Size size)
    : kind(prompts.kind()),
      frame(frameInImage),
      image(pyramid.sample(frame, size)),
      marks(prompts.marks.empty() ? cv::Mat1b(size, kUnmarked) : resizedMarks(prompts.marks(frame), size)),
      box(toPixels(prompts.box.value_or(frame), frame, size) & cv::Rect({}, size)) {
    if (!prompts.hasOutline()) return;
    outline =
        prompts.rough.empty() ? cv::Mat1b(size, 0) : cv::Mat1b(resized(prompts.rough(frame), size) > 127);
    fillPolygon(outline, frame, prompts.polygon, 255);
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
    cv::warpAffine(plane, result(target), cv::Matx23d(x[0], 0, x[1], 0, y[0], y[1]), target.size(),
                   cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, cv::BORDER_REPLICATE);
    return result;
}

cv::Size scaledToPixels(cv::Size size, double pixels) {
    const double scale = std::sqrt(pixels / size.area());
    return {std::max(cvRound(size.width * scale), 1), std::max(cvRound(size.height * scale), 1)};
}

}  // namespace tapcut
