#include "core/segment/cutout.h"

#include <opencv2/imgproc.hpp>

#include "core/base/mat_view.h"
#include "core/base/parallel.h"
#include "core/features/plane_math.h"

namespace tapcut {
namespace {

constexpr int kTile = 128;
constexpr float kIndistinct = 400;  // The squared colour distance below which colour says little.

/// The mean colour of one side nearby. Its edge pixels count only where it is too thin to have others.
cv::Mat4f sideColours(const cv::Mat3b& image, const cv::Mat1b& side, const cv::Mat1b& sure, int radius) {
    cv::Mat4f sums(image.size());
    for (int y = 0; y < image.rows; ++y) {
        for (int x = 0; x < image.cols; ++x) {
            const cv::Vec3f colour = image(y, x);
            const float doubtful = side(y, x) != 0 ? 1e-2F : 1e-6F;
            sums(y, x) = cv::Vec4f(colour[0], colour[1], colour[2], 1) * (sure(y, x) != 0 ? 1 : doubtful);
        }
    }
    cv::GaussianBlur(sums, sums, {6 * radius + 1, 6 * radius + 1}, 1.2 * radius);
    for (cv::Vec4f& sum : sums) sum /= sum[3];
    return sums;
}

void softenTile(const cv::Mat3b& image, const cv::Mat1b& mask, int radius, cv::Rect inner, cv::Mat4b out) {
    const cv::Mat1b inside = eroded(mask, radius);
    const cv::Mat1b outside = eroded(~mask, radius);
    const cv::Mat4f object = sideColours(image, mask, inside, radius);
    const cv::Mat4f background = sideColours(image, ~mask, outside, radius);
    cv::Mat1f feathered;
    mask.convertTo(feathered, CV_32F, 1 / 255.0);
    cv::GaussianBlur(feathered, feathered, {2 * radius + 1, 2 * radius + 1}, 0.4 * radius);
    for (int y = inner.y; y < inner.br().y; ++y) {
        for (int x = inner.x; x < inner.br().x; ++x) {
            if (inside(y, x) != 0 || outside(y, x) != 0) continue;
            const cv::Vec3f colour = image(y, x);
            const cv::Vec3f front(object(y, x).val);
            const cv::Vec3f back(background(y, x).val);
            const float prior = feathered(y, x);
            const cv::Vec3f span = front - back;
            const float projected =
                ((colour - back).dot(span) + kIndistinct * prior) / (span.dot(span) + kIndistinct);
            // Colour may move the edge, but texture must not punch holes beside it.
            const float alpha =
                std::clamp(projected, std::max(1 - 6 * (1 - prior), 0.0F), std::min(6 * prior, 1.0F));
            const cv::Vec3b pure = front + (colour - alpha * front - (1 - alpha) * back) * alpha;
            out(y, x) = {pure[0], pure[1], pure[2], cv::saturate_cast<uint8_t>(255 * alpha)};
        }
    }
}

}  // namespace

cv::Mat4b cutout(const cv::Mat3b& image, const cv::Mat1b& mask) {
    const cv::Mat1b binary = mask != 0;
    cv::Mat4b result;
    cv::cvtColor(image, result, cv::COLOR_BGR2BGRA);
    result.setTo(0, ~binary);
    const int radius = std::clamp(cvRound(std::sqrt(image.total()) / 900), 2, 8);
    const int columns = (image.cols + kTile - 1) / kTile;
    parallelFor(columns * ((image.rows + kTile - 1) / kTile), [&](int index) {
        const cv::Rect tile =
            cv::Rect(index % columns * kTile, index / columns * kTile, kTile, kTile) & bounds(image);
        const cv::Rect around = grown(tile, 4 * radius) & bounds(image);
        const int objectPixels = cv::countNonZero(binary(around));
        if (objectPixels == 0 || objectPixels == around.area()) return;
        softenTile(image(around), binary(around).clone(), radius, tile - around.tl(), result(around));
    });
    return result;
}

}  // namespace tapcut
