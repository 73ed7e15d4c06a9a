#include "core/features/prompts.h"

#include <algorithm>
#include <cstring>
#include <opencv2/imgproc.hpp>

#include "core/base/error.h"
#include "core/base/mat_view.h"

namespace tapcut {
namespace {

constexpr int kClickRadius = 2;

void requireSize(const cv::Mat& plane, cv::Size image, const char* what) {
    if (plane.empty() || plane.size() == image) return;
    throw Error(text(what, " ", plane.cols, "x", plane.rows, " pixels, but the image is ", image.width, "x",
                     image.height, ". Save them at the same size."));
}

[[noreturn]] void throwOutside(const std::string& what, cv::Size image) {
    throw Error(text(what, " lies outside the ", image.width, "x", image.height,
                     " image. Give pixels from its top left corner."));
}

}  // namespace

PromptKind Prompts::kind() const {
    if (hasOutline()) return PromptKind::Outline;
    return box ? PromptKind::Box : PromptKind::Marks;
}

Prompts normalised(const Prompts& prompts, cv::Size image) {
    requireSize(prompts.marks, image, "The scribbles are");
    requireSize(prompts.rough, image, "The rough mask is");
    const cv::Rect whole({}, image);
    Prompts result = prompts;
    if (!prompts.clicks.empty()) {
        result.marks = prompts.marks.empty() ? cv::Mat1b(image, kUnmarked) : prompts.marks.clone();
        for (const Click& click : prompts.clicks) {
            if (!whole.contains(click.at))
                throwOutside(text("The click ", click.at.x, ",", click.at.y), image);
            cv::circle(result.marks, click.at, kClickRadius, click.label, cv::FILLED);
        }
        for (const Click& click : prompts.clicks) result.marks(click.at) = click.label;
        result.clicks.clear();
    }
    if (prompts.box) {
        const cv::Rect box = *prompts.box;
        if ((box & whole).empty()) {
            throwOutside(text("The box ", box.x, ",", box.y, ",", box.width, ",", box.height), image);
        }
        const cv::Rect marked = boundsOf(result.marks, kObject);
        result.box = (box | marked) & whole;
    }
    if (prompts.hasOutline() && outlineBounds(prompts, image).empty()) {
        if (!prompts.polygon.empty()) throwOutside("The polygon", image);
        result.rough.release();  // Another tool found nothing; that is an answer, not an error.
    }
    return result;
}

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

cv::Rect outlineBounds(const Prompts& prompts, cv::Size image) {
    cv::Rect result;
    if (!prompts.polygon.empty()) result = cv::boundingRect(prompts.polygon) & cv::Rect({}, image);
    if (!prompts.rough.empty()) result |= cv::boundingRect(prompts.rough > 127);
    return result;
}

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
