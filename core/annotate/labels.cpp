#include "core/annotate/labels.h"

#include <algorithm>
#include <cstring>

#include "core/image/resample.h"

namespace tapcut {

cv::Rect boundsOf(const cv::Mat1b& marks, uint8_t label) {
    cv::Rect result;
    for (int y = 0; y < marks.rows; ++y) {
        const auto* first = static_cast<const uint8_t*>(std::memchr(marks[y], label, marks.cols));
        if (first == nullptr) continue;
        const auto* last = static_cast<const uint8_t*>(memrchr(marks[y], label, marks.cols));
        result |= cv::Rect(static_cast<int>(first - marks[y]), y, static_cast<int>(last - first) + 1, 1);
    }
    return result;
}

cv::Mat1b oneAgainstTheRest(const cv::Mat1b& marks, uint8_t label) {
    cv::Mat1b table(1, 256, kBackground);
    table(label) = kObject;
    table(kUnmarked) = kUnmarked;
    cv::Mat1b result;
    if (!marks.empty()) cv::LUT(marks, table, result);
    return result;
}

cv::Mat1b anyClassAsObject(const cv::Mat1b& classes) {
    if (classes.empty()) return {};
    cv::Mat1b truth = cv::min(classes, kObject);
    truth.setTo(kUnmarked, classes == kUnmarked);
    return truth;
}

cv::Mat1b resizedMarks(const cv::Mat1b& marks, cv::Size size) {
    if (marks.size() == size) return marks;
    if (size.width > marks.cols || size.height > marks.rows) return resizedLabels(marks, size);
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

template <class T>
std::map<int, RunMask> masksByValue(const cv::Mat_<T>& values, int leftOut, cv::Point origin) {
    std::map<int, std::pair<int, std::vector<std::vector<RunMask::Run>>>> found;
    for (int y = 0; y < values.rows; ++y) {
        const T* row = values[y];
        for (int x = 0, end = 0; x < values.cols; x = end) {
            while (end < values.cols && row[end] == row[x]) ++end;
            if (row[x] == leftOut) continue;
            auto& [top, rows] = found.try_emplace(row[x], y, 0).first->second;
            rows.resize(y - top + 1);
            rows.back().push_back({origin.x + x, origin.x + end});
        }
    }
    std::map<int, RunMask> masks;
    for (const auto& [value, runs] : found) masks.try_emplace(value, origin.y + runs.first, runs.second);
    return masks;
}

template std::map<int, RunMask> masksByValue(const cv::Mat1b&, int, cv::Point);
template std::map<int, RunMask> masksByValue(const cv::Mat1i&, int, cv::Point);

void fillPolygon(cv::Mat1b& canvas, cv::Rect frame, const std::vector<cv::Point2f>& polygon, uint8_t value) {
    // cv::fillPoly also sets every pixel that an edge touches, which would fatten small objects.
    std::vector<std::vector<double>> crossings(canvas.rows);
    const auto toCanvas = [&](cv::Point2d point) {
        return cv::Point2d((point.x - frame.x) * canvas.cols / frame.width - 0.5,
                           (point.y - frame.y) * canvas.rows / frame.height - 0.5);
    };
    const auto firstFrom = [](double position, int limit) {
        return static_cast<int>(std::clamp<double>(std::ceil(position), 0, limit));
    };
    for (size_t index = 0; index < polygon.size(); ++index) {
        const cv::Point2d a = toCanvas(polygon[index]);
        const cv::Point2d b = toCanvas(polygon[(index + 1) % polygon.size()]);
        for (int y = firstFrom(std::min(a.y, b.y), canvas.rows);
             y < firstFrom(std::max(a.y, b.y), canvas.rows); ++y) {
            crossings[y].push_back(a.x + (y - a.y) * (b.x - a.x) / (b.y - a.y));
        }
    }
    for (int y = 0; y < canvas.rows; ++y) {
        std::vector<double>& xs = crossings[y];
        std::sort(xs.begin(), xs.end());
        for (size_t index = 0; index + 1 < xs.size(); index += 2) {
            std::fill(canvas[y] + firstFrom(xs[index], canvas.cols),
                      canvas[y] + firstFrom(xs[index + 1], canvas.cols), value);
        }
    }
}

}  // namespace tapcut
