#include "core/features/colour/boundary_cues.h"

#include <opencv2/imgproc.hpp>

#include "core/base/parallel.h"

namespace tapcut {
namespace {

constexpr int kBorder = 2;
constexpr float kDoubt = 1.5F;

Quad interpolate(const QuadPlane& plane, cv::Point2f at) {
    const float x = std::clamp(at.x, 0.0F, static_cast<float>(plane.width() - 1));
    const float y = std::clamp(at.y, 0.0F, static_cast<float>(plane.height() - 1));
    const auto left = static_cast<int>(x);
    const auto top = static_cast<int>(y);
    const int right = std::min(left + 1, plane.width() - 1);
    const int bottom = std::min(top + 1, plane.height() - 1);
    const float u = x - static_cast<float>(left);
    const Quad upper = plane(left, top) + (plane(right, top) - plane(left, top)) * u;
    const Quad lower = plane(left, bottom) + (plane(right, bottom) - plane(left, bottom)) * u;
    return upper + (lower - upper) * (y - static_cast<float>(top));
}

}  // namespace

const std::vector<std::string>& BoundaryCues::names() {
    static const std::vector<std::string> all = {
        "score",           "enlargement",        "similar.tight", "similar.loose",
        "closest.object",  "closest.background", "near.position", "near.object",
        "near.background", "near.contrast",      "near.share",    "far.position",
        "far.object",      "far.background",     "far.contrast",  "far.share"};
    return all;
}

BoundaryCues::BoundaryCues(const Estimate& estimate, const View& view)
    : image_(view.image),
      score_(reframe(estimate.score, estimate.frame, view.frame, view.size(), -kCertain)),
      sides_(4) {
    const cv::Size2f from = estimate.frame.size();
    const cv::Size2f to = view.frame.size();
    const cv::Point2f density(static_cast<float>(estimate.score.cols) / from.width,
                              static_cast<float>(estimate.score.rows) / from.height);
    step_ = {to.width / static_cast<float>(image_.cols) * density.x,
             to.height / static_cast<float>(image_.rows) * density.y};
    const cv::Point2f shift = view.frame.tl() - estimate.frame.tl();
    origin_ = {shift.x * density.x + step_.x / 2 - 0.5F, shift.y * density.y + step_.y / 2 - 0.5F};

    cv::morphologyEx(estimate.score > 0, doubtful_, cv::MORPH_GRADIENT,
                     cv::getStructuringElement(cv::MORPH_ELLIPSE, {5, 5}));
    doubtful_ |= cv::abs(estimate.score) < kDoubt;

    cv::Mat3f colours;
    estimate.image.convertTo(colours, CV_32F);
    cv::split(colours, padded_);
    parallelFor(2, [&](int side) {
        // Pixels on the boundary mix both colours, so they count for little.
        const cv::Mat1f sure = blurred(sigmoid(side == 0 ? estimate.score : cv::Mat1f(-estimate.score)), 0.7);
        Planes sums(4);
        sums[3] = mapPlanes([](float p) { return p * p * p * p + 1e-5F; }, sure);
        for (int channel = 0; channel < 3; ++channel) sums[channel] = sums[3].mul(padded_[channel]);
        for (const int reach : {0, 1}) {
            for (cv::Mat1f& sum : sums) sum = blurred(sum, reach == 0 ? 1.3 : 3.5);
            QuadPlane& means = sides_[2 * reach + side] = interleave(sums);
            for (Quad& mean : means) mean /= Quad(mean[3], mean[3], mean[3], 1);
        }
    });
    padded_.push_back(estimate.score);
    for (cv::Mat1f& plane : padded_) {
        cv::copyMakeBorder(plane.clone(), plane, kBorder, kBorder, kBorder, kBorder, cv::BORDER_REPLICATE);
    }
}

std::vector<cv::Point> BoundaryCues::doubtfulPixels(cv::Range rows) const {
    std::vector<int> columns(image_.cols);
    for (int x = 0; x < image_.cols; ++x) columns[x] = cvRound(toEstimate({x, 0}).x);
    const auto first = static_cast<int>(std::ranges::lower_bound(columns, 0) - columns.begin());
    const auto last = static_cast<int>(std::ranges::lower_bound(columns, doubtful_.cols) - columns.begin());
    std::vector<cv::Point> pixels;
    for (int y = rows.start; y < rows.end; ++y) {
        const int row = cvRound(toEstimate({0, y}).y);
        if (row < 0 || row >= doubtful_.rows) continue;
        const uint8_t* doubtful = doubtful_[row];
        for (int x = first; x < last; ++x) {
            if (doubtful[columns[x]] != 0) pixels.emplace_back(x, y);
        }
    }
    return pixels;
}

Planes BoundaryCues::at(const std::vector<cv::Point>& pixels) const {
    cv::Mat1f table(static_cast<int>(names().size()), static_cast<int>(pixels.size()));
    for (int column = 0; column < table.cols; ++column) {
        int row = 0;
        const auto put = [&](float value) { table(row++, column) = value; };
        const cv::Vec3f bgr = image_(pixels[column]);
        const cv::Point2f place = toEstimate(pixels[column]);
        put(score_(pixels[column]));
        put(std::min(step_.x, 1.5F));

        // The 4x4 pixels of the estimate around this one, a row at a time.
        const int left = std::clamp(cvFloor(place.x), -1, doubtful_.cols - 1) - 1 + kBorder;
        const int top = std::clamp(cvFloor(place.y), -1, doubtful_.rows - 1) - 1 + kBorder;
        Quad sums[4] = {Quad::Zero(), Quad::Zero(), Quad::Zero(), Quad::Zero()};
        Quad closestObject = Quad::Constant(2e4F);
        Quad closestBackground = closestObject;
        for (int y = top; y < top + 4; ++y) {
            const auto four = [&](int plane) { return Eigen::Map<const Quad>(padded_[plane][y] + left); };
            const Quad distance =
                (four(0) - bgr[0]).square() + (four(1) - bgr[1]).square() + (four(2) - bgr[2]).square();
            const Quad score = four(3);
            const Quad tight = (distance + 60).square().inverse();
            const Quad loose = (distance + 900).square().inverse();
            sums[0] += tight * score;
            sums[1] += tight;
            sums[2] += loose * score;
            sums[3] += loose;
            closestObject = closestObject.min(distance + (1 - score).max(0) * 2e4F);
            closestBackground = closestBackground.min(distance + (1 + score).max(0) * 2e4F);
        }
        put(sums[0].sum() / sums[1].sum());
        put(sums[2].sum() / sums[3].sum());
        const Quad closest = Quad(closestObject.minCoeff(), closestBackground.minCoeff(), 0, 0).sqrt().sqrt();
        put(closest[0]);
        put(closest[1]);

        const Quad colour(bgr[0], bgr[1], bgr[2], 0);
        const Quad colourLanes(1, 1, 1, 0);
        for (const size_t reach : {0, 2}) {
            const Quad object = interpolate(sides_[reach], place);
            const Quad background = interpolate(sides_[reach + 1], place);
            const Quad squares((object * colourLanes - colour).square().sum(),
                               (background * colourLanes - colour).square().sum(),
                               ((object - background) * colourLanes).square().sum(), 0);
            put(std::clamp((squares[1] - squares[0]) / (squares[2] + 50), -2.0F, 2.0F));
            const Quad roots = squares.sqrt().sqrt();
            for (int lane = 0; lane < 3; ++lane) put(roots[lane]);
            put(object[3] - background[3]);
        }
    }
    Planes planes;
    for (int row = 0; row < table.rows; ++row) planes.push_back(table.row(row));
    return planes;
}

}  // namespace tapcut
