#include "core/base/run_mask.h"

#include <algorithm>
#include <cstring>

namespace tapcut {
namespace {

using Rows = std::vector<std::vector<RunMask::Run>>;

Rows runsOf(const cv::Mat1b& pixels, int left) {
    Rows rows(pixels.rows);
    for (int y = 0; y < pixels.rows; ++y) {
        const uint8_t* row = pixels[y];
        for (int x = 0; x < pixels.cols;) {
            for (uint64_t word = 0; x + 8 <= pixels.cols && (std::memcpy(&word, row + x, 8), word == 0);)
                x += 8;
            while (x < pixels.cols && row[x] == 0) ++x;
            if (x == pixels.cols) break;
            const auto* zero = static_cast<const uint8_t*>(std::memchr(row + x, 0, pixels.cols - x));
            const int end = zero != nullptr ? static_cast<int>(zero - row) : pixels.cols;
            rows[y].push_back({left + x, left + end});
            x = end;
        }
    }
    return rows;
}

}  // namespace

RunMask::RunMask(const cv::Mat1b& pixels, cv::Point origin) : RunMask(origin.y, runsOf(pixels, origin.x)) {}

RunMask::RunMask(int top, const Rows& rows) {
    Data data;
    for (int y = top; const std::vector<Run>& runs : rows) {
        if (!runs.empty())
            data.bounds |= cv::Rect(runs.front().begin, y, runs.back().end - runs.front().begin, 1);
        ++y;
    }
    if (data.bounds.empty()) return;
    for (int y = data.bounds.y; y < data.bounds.br().y; ++y) {
        data.rowStarts.push_back(data.runs.size());
        data.runs.insert(data.runs.end(), rows[y - top].begin(), rows[y - top].end());
    }
    data.rowStarts.push_back(data.runs.size());
    data_ = std::make_shared<const Data>(std::move(data));
}

int64_t RunMask::area() const {
    int64_t total = 0;
    if (!data_) return total;
    for (const Run run : data_->runs) total += run.end - run.begin;
    return total;
}

bool RunMask::contains(cv::Point pixel) const {
    return std::ranges::any_of(row(pixel.y),
                               [&](Run run) { return pixel.x >= run.begin && pixel.x < run.end; });
}

std::span<const RunMask::Run> RunMask::row(int y) const {
    const int index = y - bounds().y;
    if (index < 0 || index >= bounds().height) return {};
    return {data_->runs.data() + data_->rowStarts[index], data_->runs.data() + data_->rowStarts[index + 1]};
}

void RunMask::paint(cv::Mat1b& plane, uint8_t value, cv::Point origin) const {
    const cv::Rect part = bounds() & cv::Rect(origin, plane.size());
    for (int y = part.y; y < part.br().y; ++y) {
        uint8_t* out = plane[y - origin.y];
        for (const Run run : row(y)) {
            std::fill(out + std::clamp(run.begin - origin.x, 0, plane.cols),
                      out + std::clamp(run.end - origin.x, 0, plane.cols), value);
        }
    }
}

cv::Mat1b RunMask::pixels(cv::Rect frame) const {
    cv::Mat1b plane(frame.size(), 0);
    paint(plane, 255, frame.tl());
    return plane;
}

RunMask RunMask::combined(const RunMask& other, cv::Rect extent, bool (*keep)(bool, bool)) const {
    Rows rows(extent.height);
    std::vector<std::pair<int, int>> toggles;  // Where, and which of the two masks.
    for (int y = 0; y < extent.height; ++y) {
        toggles.clear();
        for (int which = 0; const RunMask* mask : {this, &other}) {
            for (const Run run : mask->row(extent.y + y))
                toggles.insert(toggles.end(), {{run.begin, which}, {run.end, which}});
            ++which;
        }
        std::ranges::sort(toggles);
        std::array<bool, 2> inside{};
        for (size_t index = 0; index + 1 < toggles.size(); ++index) {
            const auto [x, which] = toggles[index];
            inside[which] = !inside[which];
            const int next = toggles[index + 1].first;
            if (next == x || !keep(inside[0], inside[1])) continue;
            if (rows[y].empty() || rows[y].back().end != x) rows[y].push_back({x, next});
            rows[y].back().end = next;
        }
    }
    return {extent.y, rows};
}

RunMask RunMask::united(const RunMask& other) const {
    return combined(other, bounds() | other.bounds(), [](bool a, bool b) { return a || b; });
}

RunMask RunMask::without(const RunMask& other) const {
    if ((bounds() & other.bounds()).empty()) return *this;
    return combined(other, bounds(), [](bool a, bool b) { return a && !b; });
}

RunMask RunMask::stretched(cv::Size from, cv::Rect to) const {
    Rows rows(to.height);
    const auto across = [&](int x) { return to.x + cvRound(static_cast<double>(x) * to.width / from.width); };
    for (int y = 0; y < to.height; ++y) {
        for (const Run run : row(static_cast<int>((y + 0.5) * from.height / to.height)))
            rows[y].push_back({across(run.begin), across(run.end)});
    }
    return {to.y, rows};
}

bool RunMask::operator==(const RunMask& other) const {
    if (data_ == other.data_) return true;
    return bounds() == other.bounds() && data_->rowStarts == other.data_->rowStarts &&
           data_->runs == other.data_->runs;
}

}  // namespace tapcut
