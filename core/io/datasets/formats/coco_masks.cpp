#include "core/io/datasets/formats/coco_masks.h"

#include <algorithm>

#include "core/base/error.h"

namespace tapcut {
namespace {

constexpr int kFineness = 5;  // pycocotools traces a ring on a grid this much finer.

/// From the places, counted down the columns, at which the mask turns on or off.
RunMask maskOfToggles(const std::vector<int64_t>& toggles, cv::Size size) {
    if (toggles.empty()) return {};
    const auto firstColumn = static_cast<int>(toggles.front() / size.height);
    const int endColumn = toggles.size() % 2 == 1
                              ? size.width
                              : std::min(static_cast<int>(toggles.back() / size.height) + 1, size.width);
    if (firstColumn >= endColumn) return {};
    cv::Mat1b columns(endColumn - firstColumn, size.height, uint8_t{0});
    const int64_t start = int64_t{firstColumn} * size.height;
    const auto total = static_cast<int64_t>(columns.total());
    for (size_t index = 0; index < toggles.size(); index += 2) {
        const int64_t end = index + 1 < toggles.size() ? toggles[index + 1] - start : total;
        std::fill(columns[0] + std::min(toggles[index] - start, total), columns[0] + std::min(end, total),
                  255);
    }
    return RunMask(columns.t(), {firstColumn, 0});
}

/// Calls visit for each point of the fine grid along an edge, both ends included.
template <class Visit>
void traceEdge(cv::Point from, cv::Point to, Visit visit) {
    const bool wide = std::abs(to.x - from.x) >= std::abs(to.y - from.y);
    const bool reversed = wide ? from.x > to.x : from.y > to.y;
    if (reversed) std::swap(from, to);
    const int steps = wide ? to.x - from.x : to.y - from.y;
    const double slope = steps == 0 ? 0 : static_cast<double>(wide ? to.y - from.y : to.x - from.x) / steps;
    for (int step = 0; step <= steps; ++step) {
        const int along = reversed ? steps - step : step;
        const auto across = static_cast<int>(std::trunc((wide ? from.y : from.x) + slope * along + 0.5));
        visit(wide ? cv::Point(from.x + along, across) : cv::Point(across, from.y + along));
    }
}

}  // namespace

RunLengths runLengthsOf(const RunMask& mask, cv::Size size) {
    const cv::Rect frame = mask.bounds();
    RunLengths lengths{0};
    const auto add = [&](bool set, int64_t count) {
        if (count == 0) return;
        if (set == (lengths.size() % 2 == 1)) lengths.push_back(0);
        lengths.back() += count;
    };
    add(false, int64_t{frame.x} * size.height);
    const cv::Mat1b columns = mask.empty() ? cv::Mat1b() : cv::Mat1b(mask.pixels(frame).t());
    for (int x = 0; x < frame.width; ++x) {
        add(false, frame.y);
        for (int y = 0; y < frame.height; ++y) add(columns(x, y) != 0, 1);
        add(false, size.height - frame.br().y);
    }
    add(false, int64_t{size.width - frame.br().x} * size.height);
    return lengths;
}

RunMask maskOfRunLengths(const RunLengths& lengths, cv::Size size) {
    std::vector<int64_t> toggles;
    int64_t position = 0;
    for (const int64_t length : lengths) {
        if (length < 0 || length > size.area() - position)
            throw Error("A run-length mask runs past its image. Export it again.");
        toggles.push_back(position += length);
    }
    if (position != size.area()) throw Error("A run-length mask does not fill its image. Export it again.");
    toggles.pop_back();
    return maskOfToggles(toggles, size);
}

// A length is stored less the one two before it, in groups of five bits with a sixth that says "more".
std::string compressRunLengths(const RunLengths& lengths) {
    std::string compressed;
    for (size_t index = 0; index < lengths.size(); ++index) {
        int64_t value = lengths[index] - (index > 2 ? lengths[index - 2] : 0);
        for (bool more = true; more; value >>= 5) {
            more = value < -16 || value > 15;
            compressed += static_cast<char>('0' + (value & 31) + (more ? 32 : 0));
        }
    }
    return compressed;
}

RunLengths expandRunLengths(std::string_view compressed) {
    RunLengths lengths;
    int64_t value = 0;
    int shift = 0;
    for (const char letter : compressed) {
        const int64_t group = letter - '0';
        if (group < 0 || group > 63 || shift > 30)
            throw Error("A run-length mask is damaged. Export it again.");
        value += (group & 31) << shift;
        shift += 5;
        if (group >= 32) continue;
        if (group >= 16) value -= int64_t{1} << shift;
        lengths.push_back(value + (lengths.size() > 2 ? lengths[lengths.size() - 2] : 0));
        value = shift = 0;
    }
    return lengths;
}

RunMask maskOfCocoRing(const std::vector<double>& ring, cv::Size size) {
    const double farthest = 4.0 * std::max(size.width, size.height);
    const auto fine = [&](double value) {
        return static_cast<int>(std::trunc(kFineness * std::clamp(value, -farthest, farthest) + 0.5));
    };
    std::vector<cv::Point> corners;
    for (size_t index = 0; index + 1 < ring.size(); index += 2)
        corners.emplace_back(fine(ring[index]), fine(ring[index + 1]));
    std::vector<int64_t> toggles;
    for (size_t index = 0; index < corners.size(); ++index) {
        cv::Point last = corners[index];
        traceEdge(last, corners[(index + 1) % corners.size()], [&](cv::Point point) {
            // The mask toggles where the ring crosses the middle of a column of pixels.
            const int left = std::min(point.x, last.x);
            if (point.x != last.x && left >= 0 && left % kFineness == kFineness / 2 &&
                left / kFineness < size.width) {
                const double row = std::ceil((std::min(point.y, last.y) + 0.5) / kFineness - 0.5);
                toggles.push_back(int64_t{left / kFineness} * size.height +
                                  static_cast<int>(std::clamp<double>(row, 0, size.height)));
            }
            last = point;
        });
    }
    std::ranges::sort(toggles);
    return maskOfToggles(toggles, size);
}

}  // namespace tapcut
