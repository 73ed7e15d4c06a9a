#include "core/image/image.h"

#include "core/base/digest.h"
#include "core/base/mat_view.h"
#include "core/image/resample.h"

namespace tapcut {
namespace {

constexpr size_t kSmallestHalved = 500'000;

}  // namespace

Image::Image(const cv::Mat3b& pixels) : levels_{pixels} {
    while (levels_.back().total() > kSmallestHalved &&
           std::min(levels_.back().rows, levels_.back().cols) >= 4) {
        const cv::Mat3b& last = levels_.back();
        const cv::Size half = last.size() / 2;
        cv::Mat3b next = resized(last(cv::Rect({}, half * 2)), half);
        levels_.push_back(next);
    }
}

cv::Mat3b Image::sample(cv::Rect frame, cv::Size size) const {
    size_t level = 0;
    while (level + 1 < levels_.size() && frame.width >> (level + 1) >= size.width &&
           frame.height >> (level + 1) >= size.height) {
        ++level;
    }
    const cv::Mat3b& source = levels_[level];
    const cv::Rect part =
        toPixels(frame, {{}, source.size() * (1 << level)}, source.size()) & tapcut::bounds(source);
    return resized(part.empty() ? pixels()(frame) : source(part), size);
}

const std::string& Image::id() const {
    std::call_once(identified_, [this] { id_ = digestOf(pixels()); });
    return id_;
}

}  // namespace tapcut
