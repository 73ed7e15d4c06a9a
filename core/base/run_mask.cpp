#include "core/base/run_mask.h"

#include <algorithm>
#include <climits>
#include <cstring>

namespace tapcut {

template <class Fill>
RunMask RunMask::byRows(int top, int bottom, Fill fill) {
    Data data;
    for (int y = top; y < bottom; ++y) {
        const size_t start = data.runs.size();
        fill(y, data.runs);
        if (data.runs.empty()) continue;
        data.rowStarts.push_back(start);
        if (data.runs.size() > start)
            data.bounds |=
                cv::Rect(data.runs[start].begin, y, data.runs.back().end - data.runs[start].begin, 1);
    }
    data.rowStarts.resize(data.bounds.height);
    data.rowStarts.push_back(data.runs.size());
    data.runs.shrink_to_fit();
    RunMask mask;
    if (!data.runs.empty()) mask.data_ = std::make_shared<const Data>(std::move(data));
    return mask;
}

RunMask::RunMask(const cv::Mat1b& pixels, cv::Point origin)
    : RunMask(byRows(origin.y, origin.y + pixels.rows, [&](int y, std::vector<Run>& runs) {
          const uint8_t* row = pixels[y - origin.y];
          for (int x = 0; x < pixels.cols;) {
              for (uint64_t word = 0; x + 8 <= pixels.cols && (std::memcpy(&word, row + x, 8), word == 0);)
                  x += 8;
              while (x < pixels.cols && row[x] == 0) ++x;
              if (x == pixels.cols) break;
              const auto* zero = static_cast<const uint8_t*>(std::memchr(row + x, 0, pixels.cols - x));
              const int end = zero != nullptr ? static_cast<int>(zero - row) : pixels.cols;
              runs.push_back({origin.x + x, origin.x + end});
              x = end;
          }
      })) {}

RunMask::RunMask(cv::Rect rectangle)
    : RunMask(byRows(rectangle.y, rectangle.br().y, [&](int /*y*/, std::vector<Run>& runs) {
          if (!rectangle.empty()) runs.push_back({rectangle.x, rectangle.br().x});
      })) {}

RunMask::RunMask(int top, const std::vector<std::vector<Run>>& rows)
    : RunMask(byRows(top, top + static_cast<int>(rows.size()), [&](int y, std::vector<Run>& runs) {
          runs.insert(runs.end(), rows[y - top].begin(), rows[y - top].end());
      })) {}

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

template <class Keep>
RunMask RunMask::combined(const RunMask& other, cv::Rect extent, Keep keep) const {
    // Edge 2n begins run n, and edge 2n + 1 ends it.
    const auto edge = [](std::span<const Run> runs, size_t index) {
        if (index == 2 * runs.size()) return INT_MAX;
        return index % 2 == 0 ? runs[index / 2].begin : runs[index / 2].end;
    };
    return byRows(extent.y, extent.br().y, [&](int y, std::vector<Run>& runs) {
        const std::span<const Run> own = row(y);
        const std::span<const Run> others = other.row(y);
        bool open = false;
        for (size_t i = 0, j = 0; i < 2 * own.size() || j < 2 * others.size();) {
            const int x = std::min(edge(own, i), edge(others, j));
            while (edge(own, i) == x) ++i;
            while (edge(others, j) == x) ++j;
            if (keep(i % 2 == 1, j % 2 == 1) == open) continue;
            open = !open;
            if (open) runs.push_back({x, x});
            runs.back().end = x;
        }
    });
}

RunMask RunMask::united(const RunMask& other) const {
    if (empty() || other.empty()) return empty() ? other : *this;
    return combined(other, bounds() | other.bounds(), [](bool a, bool b) { return a || b; });
}

RunMask RunMask::within(const RunMask& other) const {
    return combined(other, bounds() & other.bounds(), [](bool a, bool b) { return a && b; });
}

RunMask RunMask::partsUnder(const RunMask& seeds) const {
    if (empty()) return {};
    std::vector<bool> reached(data_->runs.size());
    std::vector<std::pair<int, Run>> waiting;
    const auto reach = [&](int y, int begin, int end) {
        const std::span<const Run> runs = row(y);
        for (auto run = std::ranges::upper_bound(runs, begin, {}, &Run::end);
             run != runs.end() && run->begin < end; ++run) {
            const auto index = static_cast<size_t>(&*run - data_->runs.data());
            if (!reached[index]) waiting.emplace_back(y, *run);
            reached[index] = true;
        }
    };
    for (int y = seeds.bounds().y; y < seeds.bounds().br().y; ++y) {
        for (const Run seed : seeds.row(y)) reach(y, seed.begin, seed.end);
    }
    while (!waiting.empty()) {
        const auto [y, run] = waiting.back();
        waiting.pop_back();
        for (const int next : {y - 1, y + 1}) reach(next, run.begin - 1, run.end + 1);
    }
    return byRows(bounds().y, bounds().br().y, [&](int y, std::vector<Run>& runs) {
        for (const Run& run : row(y)) {
            if (reached[&run - data_->runs.data()]) runs.push_back(run);
        }
    });
}

RunMask RunMask::without(const RunMask& other) const {
    if ((bounds() & other.bounds()).empty()) return *this;
    return combined(other, bounds(), [](bool a, bool b) { return a && !b; });
}

RunMask RunMask::stretched(cv::Size from, cv::Rect to) const {
    const auto across = [&](int x) { return to.x + cvRound(static_cast<double>(x) * to.width / from.width); };
    return byRows(to.y, to.br().y, [&](int y, std::vector<Run>& runs) {
        for (const Run run : row(static_cast<int>((y - to.y + 0.5) * from.height / to.height)))
            runs.push_back({across(run.begin), across(run.end)});
    });
}

bool RunMask::operator==(const RunMask& other) const {
    if (data_ == other.data_) return true;
    return bounds() == other.bounds() && data_->rowStarts == other.data_->rowStarts &&
           data_->runs == other.data_->runs;
}

RunMask unionOf(std::span<const RunMask> masks) {
    if (masks.size() <= 1) return masks.empty() ? RunMask() : masks.front();
    return unionOf(masks.first(masks.size() / 2)).united(unionOf(masks.subspan(masks.size() / 2)));
}

}  // namespace tapcut
