// The share of the way to its equation's value that a site moves in one sweep, by order (1 is mean field).
// Damping changes the path, not the fixed point.
#pragma once

#include "core/infer/sweep/layout.h"

namespace tapcut::sweep {

TAPCUT_INLINE constexpr float spinStep(int order) {
    if (order == 1) return 0.9F;
    return order == 2 ? 0.7F : 0.5F;
}

TAPCUT_INLINE constexpr float labelStep(int order) {
    return order == 1 ? 1.0F : 0.7F;
}

}  // namespace tapcut::sweep
