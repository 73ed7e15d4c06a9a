// Finds the structure that makes a K-label update cheap: Potts and truncated-linear tables are a constant
// outside a narrow band.
#pragma once

#include <vector>

#include "core/infer/energy.h"
#include "core/infer/sweep/layout.h"

namespace tapcut::sweep {

/// `values` holds each term's lowest entry, and then, per term, neighbour and own label a, the
/// entries for the neighbour's labels a - radius to a + radius. The highest entry has been subtracted.
struct BandedTables {
    BandShape shape;
    std::vector<float> values;
};

BandedTables bandTables(const Energy& energy, float temperature);

TAPCUT_INLINE ptrdiff_t bandRowStart(const Plan& plan, int term, int neighbour, int own) {
    const ptrdiff_t table = plan.band.shared ? term : term * 2 * plan.directions + neighbour;
    return plan.terms + (table * plan.labels + own) * plan.band.width();
}

}  // namespace tapcut::sweep
