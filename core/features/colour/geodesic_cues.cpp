#include "core/features/colour/geodesic_cues.h"

#include <array>
#include <opencv2/imgproc.hpp>

#include "core/base/parallel.h"
#include "core/features/colour/appearance.h"
#include "core/features/shape/seeds.h"

namespace tapcut {
namespace {

// Stored models were trained on these very numbers. To change one, add a cue under a new name.
constexpr float kUnreachable = 1000;  // Beyond any path across a view, whose steps cost 1 on average.
// The log ratios from which the estimate counts as sure. Objects are smaller, so less is asked of them.
constexpr double kSureBackground = -2;
constexpr double kSureObject = 1.5;
constexpr int kSureMargin = 2;  // Pixels this near to a doubtful one may lie across the true edge.

/// `smallestMean` keeps a flat image's noise from counting as edges, and `floor` gives distance a price.
cv::Mat1f relativeToMean(const cv::Mat1f& plane, float smallestMean, float floor) {
    const float scale = 1 / (static_cast<float>(cv::mean(plane)[0]) + smallestMean);
    return mapPlanes([=](float value) { return value * scale + floor; }, plane);
}

struct StepCosts {
    explicit StepCosts(Cues& cues) {
        const Appearance& look = cues.shared<Appearance>();
        const cv::Mat1f likeness =
            mapPlanes([](float a, float b, float c) { return (a + b + c) / 4; }, cues["prompt-colour.near"],
                      cues["prompt-texture.far"], cues["prompt-chroma.far"]);
        Planes lanes(4);
        parallelFor(2, [&](int half) {
            if (half == 0) {
                lanes[0] = relativeToMean(
                    mapPlanes([](float square) { return std::sqrt(square); }, look.edges), 0.5F, 0.02F);
                // An edge counts for less among many others.
                lanes[1] = relativeToMean(
                    mapPlanes([](float own, float around) { return own * own / (own + 2 * around + 30); },
                              look.edges, blurred(look.edges, 4)),
                    1, 0.005F);
            } else {
                lanes[2] = relativeToMean(squaredGradient(look.smooth), 1, 0.005F);
                lanes[3] = relativeToMean(squaredGradient({blurred(sigmoid(likeness), 0.8)}), 1e-4F, 0.005F);
            }
        });
        quads = interleave(lanes);
    }

    QuadPlane quads;
};

/// Scans forwards, then backwards, twice. relax(here, step, x, y) sees a pixel in a plane with a border of
/// one pixel; here[-step] is the pixel before it.
template <class Cell, class Relax>
void scanBothWays(Plane<Cell>& padded, int rounds, Relax relax) {
    const int width = padded.width() - 2;
    const int height = padded.height() - 2;
    for (int round = 0; round < rounds; ++round) {
        for (int y = 0; y < height; ++y) {
            for (int x = 0; x < width; ++x) relax(&padded(x + 1, y + 1), 1, x, y);
        }
        for (int y = height - 1; y >= 0; --y) {
            for (int x = width - 1; x >= 0; --x) relax(&padded(x + 1, y + 1), -1, x, y);
        }
    }
}

/// `offset` is the length below which differences no longer matter.
Planes logPlanes(const QuadPlane& quads, float offset) {
    Planes planes = separate(quads);
    for (cv::Mat1f& plane : planes) plane = logOf(plane, offset);
    return planes;
}

cv::Mat1f barrierDistance(const QuadPlane& colours, const cv::Mat1b& seeds) {
    struct Range {
        Quad low;
        Quad high;
    };
    // Wider than any real range, so that the first path to arrive replaces it.
    Plane<Range> best(seeds.cols + 2, seeds.rows + 2, {Quad::Constant(-200), Quad::Constant(300)});
    for (int y = 0; y < seeds.rows; ++y) {
        for (int x = 0; x < seeds.cols; ++x) {
            if (seeds(y, x) != 0) best(x + 1, y + 1) = {colours(x, y), colours(x, y)};
        }
    }
    const ptrdiff_t pitch = best.width();
    scanBothWays(best, 1, [&](Range* here, ptrdiff_t step, int x, int y) {
        const Quad& colour = colours(x, y);
        float width = (here->high - here->low).sum();
        for (const Range* from : {here - step * pitch, here - step}) {
            const Range extended{from->low.min(colour), from->high.max(colour)};
            const float candidate = (extended.high - extended.low).sum();
            if (candidate < width) {
                width = candidate;
                *here = extended;
            }
        }
    });
    cv::Mat1f result(seeds.size());
    for (int y = 0; y < seeds.rows; ++y) {
        for (int x = 0; x < seeds.cols; ++x)
            result(y, x) = std::sqrt((best(x + 1, y + 1).high - best(x + 1, y + 1).low).sum());
    }
    return result;
}

}  // namespace

QuadPlane pathLengths(const QuadPlane& cost, const cv::Mat1b& seeds) {
    QuadPlane result(seeds.cols, seeds.rows, Quad::Constant(kUnreachable));
    if (cv::countNonZero(seeds) == 0) return result;
    QuadPlane length(seeds.cols + 2, seeds.rows + 2, Quad::Constant(kUnreachable));
    for (int y = 0; y < seeds.rows; ++y) {
        for (int x = 0; x < seeds.cols; ++x) {
            if (seeds(y, x) != 0) length(x + 1, y + 1) = 0;
        }
    }
    const ptrdiff_t pitch = length.width();
    Quad previous = Quad::Zero();
    scanBothWays(length, 2, [&](Quad* here, ptrdiff_t step, int x, int y) {
        const Quad& price = cost(x, y);
        const Quad* across = here - step * pitch;
        if (x == (step > 0 ? 0 : seeds.cols - 1)) previous = kUnreachable;
        *here = previous = (here->min(across[0] + price).min(across[-1].min(across[1]) + price * 1.41421356F))
                               .min(previous + price);
    });
    for (int y = 0; y < seeds.rows; ++y) std::copy_n(&length(1, y + 1), seeds.cols, result.row(y));
    return result;
}

Planes promptPathCues(Cues& cues) {
    const Seeds& seeds = cues.shared<Seeds>();
    const QuadPlane& cost = cues.shared<StepCosts>().quads;
    const std::array sources = {seeds.object, seeds.background, seeds.core, seeds.surround};
    Planes planes(16);
    parallelFor(4, [&](int source) {
        std::ranges::copy(logPlanes(pathLengths(cost, sources[source]), 0.5F), &planes[size_t{4} * source]);
    });
    return planes;
}

Planes barrierCues(Cues& cues) {
    const Seeds& seeds = cues.shared<Seeds>();
    const QuadPlane colours = interleave(cues.shared<Appearance>().smooth);
    const std::array<cv::Mat1b, 2> sources = {seeds.object | seeds.core, seeds.background | seeds.surround};
    Planes planes(2);
    parallelFor(2, [&](int source) { planes[source] = barrierDistance(colours, sources[source]); });
    return planes;
}

Planes estimatePathCues(Cues& cues) {
    const Seeds& seeds = cues.shared<Seeds>();
    const QuadPlane& cost = cues.shared<StepCosts>().quads;
    const cv::Mat1f& score = cues["score"];
    std::array<QuadPlane, 2> lengths;
    parallelFor(2, [&](int side) {
        lengths[side] =
            pathLengths(cost, side == 0 ? eroded(score < kSureBackground, kSureMargin) | seeds.background
                                        : eroded(score > kSureObject, kSureMargin) | seeds.object);
    });
    for (size_t i = 0; i < cost.size(); ++i) lengths[0][i] = (lengths[0][i] + 0.3F) / (lengths[1][i] + 0.3F);
    return logPlanes(lengths[0], 0);
}

Planes connectionCues(Cues& cues) {
    const Seeds& seeds = cues.shared<Seeds>();
    const cv::Mat1f& score = cues["score"];
    Planes planes(2);
    parallelFor(2, [&](int side) {
        const float sign = side == 0 ? -1 : 1;
        QuadPlane cost(score.cols, score.rows, Quad::Zero());
        std::transform(score[0], score[0] + score.total(), cost.begin(), [sign](float value) {
            // Crossing the own label is nearly free, and the cap keeps one sure pixel from being a wall.
            return Quad::Constant(std::clamp(sign * value + 0.5F, 0.002F, 2.0F));
        });
        const QuadPlane lengths = pathLengths(
            cost, side == 0 ? seeds.object | (seeds.core & (score > 0)) : seeds.background | seeds.surround);
        cv::Mat1f first(score.size());
        std::transform(lengths.begin(), lengths.end(), first[0],
                       [](const Quad& length) { return length[0]; });
        planes[side] = logOf(first, 0.3F);
    });
    return planes;
}

Planes spreadCues(Cues& cues) {
    // The domain transform's recursive filter (Gastal and Oliveira, 2011), normalised.
    struct Conductance {
        explicit Conductance(Cues& cues) : quads(cues.shared<StepCosts>().quads) {
            // Even a flat area loses 2% a step. The square makes one strong edge stop more than many weak
            // ones.
            for (Quad& step : quads)
                step = 1 / (1.02F + step * (Quad(0.15F, 0.3F, 0.2F, 0.3F) + step * 0.05F));
        }
        QuadPlane quads;
    };
    const QuadPlane& keep = cues.shared<Conductance>().quads;
    const cv::Mat1f probability = sigmoid(cues["score"]);
    const int width = probability.cols;
    const int height = probability.rows;
    std::array<QuadPlane, 2> sums;  // Of the probability, and of one.
    parallelFor(2, [&](int index) {
        QuadPlane& sum = sums[index] = QuadPlane(width, height, Quad::Ones());
        if (index == 0)
            std::transform(probability[0], probability[0] + sum.size(), sum.begin(),
                           [](float p) { return Quad::Constant(p); });
        const auto pull = [&](size_t to, size_t from) { sum[to] += sum[from] * keep[to].min(keep[from]); };
        for (int round = 0; round < 2; ++round) {
            for (size_t row = 0; row < sum.size(); row += width) {
                for (size_t i = row + 1; i < row + width; ++i) pull(i, i - 1);
                for (size_t i = row + width - 1; i > row; --i) pull(i - 1, i);
            }
            for (size_t i = width; i < sum.size(); ++i) pull(i, i - width);
            for (size_t i = sum.size(); i-- > static_cast<size_t>(width);) pull(i - width, i);
        }
    });
    for (size_t i = 0; i < keep.size(); ++i) {
        const Quad mean = sums[0][i] / sums[1][i];
        sums[0][i] = (mean + 0.01F) / (1.01F - mean);
    }
    return logPlanes(sums[0], 0);
}

}  // namespace tapcut
