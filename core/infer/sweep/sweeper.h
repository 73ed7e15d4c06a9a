// The one interface of the CPU's and the GPU's marginal solvers.
#pragma once

#include "core/infer/sweep/grid.h"

namespace tapcut::sweep {

struct Run {
    int sweeps = 0;
    float tolerance = 0;  ///< 0 does every sweep in full.
    uint32_t seed = 0;
    int firstSweep = 0;  ///< Where the sampler's chain stands. Its mean covers this run alone.
    Cancel cancel;

    Clock clock(int sweep) const { return {seed, firstSweep + sweep, sweep}; }
};

class Sweeper {
public:
    virtual ~Sweeper() = default;

    virtual bool supports(const Plan& plan) const = 0;

    /// Advances the grid's state. If it throws DeviceError, the grid is still a valid start for another try.
    virtual Summary run(Grid& grid, const Run& run) = 0;
};

}  // namespace tapcut::sweep
