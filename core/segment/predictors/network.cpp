#include "core/segment/predictors/network.h"

#include "core/base/parallel.h"
#include "core/segment/predictors/network_kernel.h"

namespace tapcut {

cv::Mat1f Network::apply(const Planes& planes) const {
    constexpr size_t kChunk = size_t{48} * 40;
    cv::Mat1f result(planes[0].size());
    parallelFor(static_cast<int>((result.total() + kChunk - 1) / kChunk), [&](int chunk) {
        const size_t start = chunk * kChunk;
        std::vector<const float*> sources;
        for (const cv::Mat1f& plane : planes) sources.push_back(plane[0] + start);
        applyLayers(layers, sources.data(), static_cast<int>(std::min(kChunk, result.total() - start)),
                    result[0] + start);
    });
    return result;
}

}  // namespace tapcut
