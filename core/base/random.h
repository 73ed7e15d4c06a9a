#pragma once

#include <opencv2/core.hpp>
#include <random>

namespace tapcut {

/// Streams that are unrelated even for neighbouring seeds, which cv::RNG's own are not.
inline cv::RNG randomStream(uint64_t seed, uint64_t index) {
    return {std::mt19937_64(seed << 32U ^ index)()};
}

}  // namespace tapcut
