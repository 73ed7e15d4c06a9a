#include "core/base/digest.h"

#include <xxhash.h>

#include "core/base/error.h"

namespace tapcut {

std::string digestOf(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return text(std::hex, std::setfill('0'), std::setw(16), hash.high64, std::setw(16), hash.low64);
}

std::string digestOf(const cv::Mat& plane) {
    const cv::Mat whole = plane.isContinuous() ? plane : plane.clone();
    return digestOf(text(plane.cols, " ", plane.rows, " ", plane.type(), " ",
                         digestOf(std::string_view(whole.ptr<char>(), whole.total() * whole.elemSize()))));
}

}  // namespace tapcut
