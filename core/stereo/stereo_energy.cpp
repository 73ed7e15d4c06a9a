#include "core/stereo/stereo_energy.h"

#include <opencv2/imgproc.hpp>

#include "core/base/mat_view.h"
#include "core/base/parallel.h"
#include "core/stereo/guided_filter.h"

namespace tapcut {
namespace {

using Volume = std::vector<Plane<float>>;

// In the units of the filtered cost, which is about 1 for a plain mismatch.
constexpr float kEdgeSmoothness = 0.02F;
constexpr float kFlatSmoothness = 0.1F;
constexpr float kOcclusionPull = 0.02F;
constexpr float kOcclusionTrust = 0.3F;
constexpr float kTemperature = 0.05F;

/// Fills each disparity's plane with costInRow(y)(xLeft, xRight). Columns that the right image lacks repeat
/// the first that it has.
template <class CostInRow>
Volume matchAll(cv::Size size, int disparities, CostInRow costInRow) {
    Volume volume(disparities);
    parallelFor(disparities, [&](int d) {
        Plane<float>& plane = volume[d] = Plane<float>(size.width, size.height);
        const int first = std::min(d, size.width - 1);
        for (int y = 0; y < size.height; ++y) {
            float* __restrict row = plane.row(y);
            const auto cost = costInRow(y);
            for (int x = first, width = size.width; x < width; ++x) row[x] = cost(x, x - first);
            std::fill_n(row, first, row[first]);
        }
    });
    return volume;
}

/// The range that each channel takes within half a pixel along its row.
struct HalfPixelRange {
    explicit HalfPixelRange(const cv::Mat3b& image) {
        image.convertTo(value, CV_32F);
        cv::erode(value, low, cv::Mat1b(1, 3, 1));
        cv::dilate(value, high, cv::Mat1b(1, 3, 1));
        low = (low + value) / 2;
        high = (high + value) / 2;
    }

    float distance(int y, int x, int channel, float other) const {
        return std::max({low(y, x)[channel] - other, other - high(y, x)[channel], 0.0F});
    }

    cv::Mat3f value;
    cv::Mat3f low;
    cv::Mat3f high;
};

struct Descriptors {
    explicit Descriptors(const cv::Mat3b& image) : census(image.size(), 0) {
        const cv::Mat3f bgr = image;
        cv::split(bgr, colours);
        cv::Mat1f grey;
        cv::cvtColor(bgr, grey, cv::COLOR_BGR2GRAY);
        cv::Sobel(grey, gradient, CV_32F, 1, 0, 1, 0.5);
        cv::Mat1f padded;
        cv::copyMakeBorder(grey, padded, 2, 2, 2, 2, cv::BORDER_REPLICATE);
        for (int bit = 0; bit < 25; ++bit) {
            cv::add(census, 1 << bit, census, padded(bounds(grey) + cv::Point(bit % 5, bit / 5)) > grey + 1);
        }
    }

    struct Row {
        const float* blue;
        const float* green;
        const float* red;
        const float* gradient;
        const int* census;
    };

    Row row(int y) const { return {colours[0][y], colours[1][y], colours[2][y], gradient[y], census[y]}; }

    std::vector<cv::Mat1f> colours;
    cv::Mat1f gradient;
    cv::Mat1i census;
};

int bitsSet(uint32_t bits) {
    // std::popcount is a library call without a -march flag; this form vectorises.
    bits -= bits >> 1U & 0x55555555U;
    bits = (bits & 0x33333333U) + (bits >> 2U & 0x33333333U);
    bits = (bits + (bits >> 4U)) & 0x0f0f0f0fU;
    bits += bits >> 8U;
    return static_cast<int>((bits + (bits >> 16U)) & 0xffU);
}

/// Costs from 0 to about 1.
Volume filteredCosts(const cv::Mat3b& left, const cv::Mat3b& right, int disparities) {
    const Descriptors own(left);
    const Descriptors others(right);
    Volume volume = matchAll(left.size(), disparities, [&](int y) {
        return [a = own.row(y), b = others.row(y)](int x, int other) {
            const auto capped = [](float value) { return value < 1 ? value : 1; };
            const float colour = std::abs(a.blue[x] - b.blue[other]) + std::abs(a.green[x] - b.green[other]) +
                                 std::abs(a.red[x] - b.red[other]);
            const float gradient = std::abs(a.gradient[x] - b.gradient[other]);
            const auto census = static_cast<float>(bitsSet(a.census[x] ^ b.census[other]));
            return 0.3F * capped(colour * (1 / 30.0F)) + 0.45F * capped(gradient / 2) +
                   0.25F * capped(census / 8);
        };
    });
    GuidedFilter(left, 4, 6.5F).apply(volume);
    return volume;
}

void keepCheaper(const float* costs, int disparity, int count, float* __restrict lowest,
                 int* __restrict best) {
    for (int x = 0; x < count; ++x) {
        const int cheaper = costs[x] < lowest[x] ? -1 : 0;
        best[x] = (disparity & cheaper) | (best[x] & ~cheaper);
        lowest[x] = costs[x] < lowest[x] ? costs[x] : lowest[x];
    }
}

/// Each pixel's cheapest disparity, or -1 if its match in the right image prefers another.
cv::Mat1i mutualMatches(const Volume& volume) {
    cv::Mat1i matches(volume[0].height(), volume[0].width(), 0);
    parallelFor(matches.rows, [&](int y) {
        std::vector<float> lowest(matches.cols, HUGE_VALF);
        std::vector<float> lowestFromRight = lowest;
        std::vector<int> fromRight(matches.cols);
        for (int d = 0; d < std::ssize(volume); ++d) {
            const float* costs = volume[d].row(y);
            keepCheaper(costs, d, matches.cols, lowest.data(), matches[y]);
            if (d < matches.cols)
                keepCheaper(costs + d, d, matches.cols - d, lowestFromRight.data(), fromRight.data());
        }
        for (int x = 0; x < matches.cols; ++x) {
            const int d = matches(y, x);
            if (x < d || fromRight[x - d] != d) matches(y, x) = -1;
        }
    });
    return matches;
}

/// A pixel without a mutual match is probably hidden in the right image. Its costs mean little, and it
/// most likely belongs to the farther of the surfaces beside it.
void muteOcclusions(Volume& volume) {
    const cv::Mat1i matches = mutualMatches(volume);
    parallelFor(matches.rows, [&](int y) {
        std::vector<float> trust(matches.cols, 1);
        std::vector<float> pull(matches.cols);
        std::vector<float> farther(matches.cols);
        for (int start = 0, end = 0; start < matches.cols; start = end + 1) {
            for (end = start; end < matches.cols && matches(y, end) < 0;) ++end;
            for (int x = start; x < end; ++x) {
                trust[x] = kOcclusionTrust;
                pull[x] = kOcclusionPull;
                farther[x] = static_cast<float>(std::min(start > 0 ? matches(y, start - 1) : INT_MAX,
                                                         end < matches.cols ? matches(y, end) : INT_MAX));
            }
        }
        for (float d = 0; Plane<float> & plane : volume) {
            float* __restrict costs = plane.row(y);
            for (int x = 0, width = matches.cols; x < width; ++x) {
                const float distance = std::abs(d - farther[x]);
                costs[x] = trust[x] * costs[x] + pull[x] * (distance < 2 ? distance : 2);
            }
            ++d;
        }
    });
}

}  // namespace

StereoEnergy paperStereoEnergy(const cv::Mat3b& left, const cv::Mat3b& right, int disparities) {
    const HalfPixelRange a(left);
    const HalfPixelRange b(right);
    Volume costs = matchAll(left.size(), disparities, [&](int y) {
        return [&, y](int x, int other) {
            float sum = 0;
            for (int channel = 0; channel < 3; ++channel) {
                sum += std::min(a.distance(y, x, channel, b.value(y, other)[channel]),
                                b.distance(y, other, channel, a.value(y, x)[channel]));
            }
            return sum;
        };
    });
    return {
        {std::move(costs), {{{2, {left.cols, left.rows, 20}}, {2, truncatedLinearTable(disparities, 2)}}}},
        20};
}

StereoEnergy filteredStereoEnergy(const cv::Mat3b& left, const cv::Mat3b& right, int disparities) {
    StereoEnergy result{{filteredCosts(left, right, disparities), {}}, kTemperature};
    muteOcclusions(result.energy.unary);
    PairTerm& term = result.energy.terms.emplace_back(
        PairTerm{{2, {left.cols, left.rows}}, {2, truncatedLinearTable(disparities, 3)}});
    const cv::Mat3b image = left.clone();
    for (int d = 0; d < 2; ++d) {
        forEachEdge(left.cols, left.rows, d, [&](size_t i, size_t j) {
            const auto step =
                static_cast<float>(cv::norm(cv::Vec3i(image[0][i]) - cv::Vec3i(image[0][j]), cv::NORM_INF));
            term.weights[d][i] = kEdgeSmoothness + kFlatSmoothness * std::exp(-step / 10);
        });
    }
    return result;
}

int estimateDisparities(const cv::Mat3b& left, const cv::Mat3b& right) {
    const double scale = std::min(160.0 / left.cols, 1.0);
    const cv::Size size(std::max(cvRound(left.cols * scale), 1), std::max(cvRound(left.rows * scale), 1));
    cv::Mat3b smallLeft;
    cv::Mat3b smallRight;
    cv::resize(left, smallLeft, size, 0, 0, cv::INTER_AREA);
    cv::resize(right, smallRight, size, 0, 0, cv::INTER_AREA);
    const cv::Mat1i matches = mutualMatches(filteredCosts(smallLeft, smallRight, size.width / 3 + 1));
    // A false match seldom has a whole window that agrees with it.
    cv::Mat1s supported;
    matches.convertTo(supported, CV_16S);
    cv::erode(supported, supported, cv::Mat1b(7, 7, 1));
    double nearest = 0;
    cv::minMaxLoc(supported, nullptr, &nearest);
    return std::min(cvCeil((1.1 * std::max(nearest, 0.0) + 1.5) / scale) + 1, std::max(left.cols, 2));
}

}  // namespace tapcut
