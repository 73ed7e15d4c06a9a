#include "core/segment/predictors/forest.h"

#include <array>

#include "core/base/parallel.h"

namespace tapcut {

Planes Forest::apply(const Planes& planes) const {
    constexpr size_t kChunk = 64;   // Pixels whose features stay in the nearest cache while all trees pass.
    constexpr size_t kAbreast = 8;  // Walks that are interleaved, to hide each one's latency.
    const size_t pixels = planes[0].total();
    Planes result(outputs);
    for (cv::Mat1f& plane : result) plane.create(planes[0].size());
    parallelFor(static_cast<int>((pixels + kChunk - 1) / kChunk), [&](int chunk) {
        const size_t start = chunk * kChunk;
        const size_t count = std::min(kChunk, pixels - start);
        std::vector<float> values(planes.size() * kChunk);
        for (size_t plane = 0; plane < planes.size(); ++plane)
            std::copy_n(planes[plane][0] + start, count, &values[plane * kChunk]);
        std::vector<float> sums(outputs * kChunk);
        for (size_t tree = 0; tree < static_cast<size_t>(trees()); ++tree) {
            const int* feature = &features[tree * kSplits];
            const float* threshold = &thresholds[tree * kSplits];
            const float* leaf = &leaves[tree * kLeaves];
            float* sum = &sums[tree % outputs * kChunk];
            for (size_t first = 0; first < kChunk; first += kAbreast) {
                const float* own = &values[first];
                std::array<size_t, kAbreast> nodes{};
#pragma GCC unroll 48
                for (size_t step = 0; step < kDepth * kAbreast; ++step) {
                    size_t& node = nodes[step % kAbreast];
                    node =
                        2 * node + 1 +
                        static_cast<size_t>(own[feature[node] * kChunk + step % kAbreast] >= threshold[node]);
                }
#pragma GCC unroll 8
                for (size_t lane = 0; lane < kAbreast; ++lane)
                    sum[first + lane] += leaf[nodes[lane] - kSplits];
            }
        }
        for (int output = 0; output < outputs; ++output)
            std::copy_n(&sums[output * kChunk], count, result[output][0] + start);
    });
    return result;
}

}  // namespace tapcut
