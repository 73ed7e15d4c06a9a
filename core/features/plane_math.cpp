#include "core/features/plane_math.h"

#include <opencv2/imgproc.hpp>

namespace tapcut {

QuadPlane interleave(const Planes& four) {
    QuadPlane quads(four[0].cols, four[0].rows, Quad::Zero());
    cv::merge(four, cv::Mat(four[0].size(), CV_32FC4, quads.row(0)));
    return quads;
}

Planes separate(const QuadPlane& quads) {
    Planes planes;
    cv::split(cv::Mat(quads.height(), quads.width(), CV_32FC4, const_cast<Quad*>(quads.row(0))), planes);
    return planes;
}

cv::Mat1f blurred(const cv::Mat1f& plane, double sigma) {
    cv::Mat1f result;
    if (sigma > 3 && std::min(plane.rows, plane.cols) >= 4) {
        // A wide blur loses nothing at half the size.
        cv::resize(plane, result, plane.size() / 2, 0, 0, cv::INTER_LINEAR);
        cv::resize(blurred(result, sigma / 2), result, plane.size(), 0, 0, cv::INTER_LINEAR);
        return result;
    }
    const int taps = 2 * cvRound(2.4 * sigma) + 1;
    cv::GaussianBlur(plane, result, {taps, taps}, sigma, sigma, cv::BORDER_REPLICATE);
    return result;
}

cv::Mat1f sigmoid(const cv::Mat1f& score) {
    cv::Mat1f odds;
    cv::exp(score, odds);
    return mapPlanes([](float value) { return 1 - 1 / (1 + value); }, odds);
}

cv::Mat1f logOf(const cv::Mat1f& plane, float offset) {
    cv::Mat1f result = mapPlanes([offset](float value) { return value + offset; }, plane);
    cv::log(result, result);
    return result;
}

cv::Mat1b eroded(const cv::Mat1b& mask, int radius) {
    cv::Mat1b result;
    cv::erode(mask, result, cv::Mat1b(2 * radius + 1, 2 * radius + 1, 1));
    return result;
}

cv::Mat1b dilated(const cv::Mat1b& mask, int radius) {
    cv::Mat1b result;
    cv::dilate(mask, result, cv::Mat1b(2 * radius + 1, 2 * radius + 1, 1));
    return result;
}

cv::Mat1f indicator(const cv::Mat1b& mask) {
    cv::Mat1f result;
    cv::Mat1b(mask != 0).convertTo(result, CV_32F, 1 / 255.0);
    return result;
}

cv::Mat1f distanceTo(const cv::Mat1b& mask) {
    const auto diagonal = static_cast<float>(std::hypot(mask.cols, mask.rows));
    cv::Mat1f distance(mask.size(), diagonal);
    if (cv::countNonZero(mask) > 0) cv::distanceTransform(mask == 0, distance, cv::DIST_L2, cv::DIST_MASK_5);
    return distance;
}

cv::Mat1f signedDistance(const cv::Mat1b& mask) {
    return mapPlanes([](float inside, float outside) { return inside > 0 ? inside - 0.5F : 0.5F - outside; },
                     distanceTo(mask == 0), distanceTo(mask));
}

cv::Mat1f squaredGradient(const Planes& planes) {
    cv::Mat1f total(planes[0].size(), 0.0F);
    const int last = total.cols - 1;
    for (const cv::Mat1f& plane : planes) {
        for (int y = 0; y < total.rows; ++y) {
            const float* above = plane[std::max(y - 1, 0)];
            const float* row = plane[y];
            const float* below = plane[std::min(y + 1, total.rows - 1)];
            float* __restrict out = total[y];
            const auto add = [&](int x, int left, int right) {
                const float dx = row[right] - row[left];
                const float dy = below[x] - above[x];
                out[x] += (dx * dx + dy * dy) / 4;
            };
            for (int x = 1; x < last; ++x) add(x, x - 1, x + 1);
            add(0, 0, std::min(1, last));
            if (last > 0) add(last, last - 1, last);
        }
    }
    return total;
}

}  // namespace tapcut
