// One pass of a method's update over one row of tiles, compiled for every SIMD target.
#pragma once

#include "core/infer/sweep/grid.h"

namespace tapcut::sweep {

struct BandPass {
    const Plan* plan;
    float* data;
    const float* tables;
    Clock clock;
    int band;
    /// For simultaneous updates, which of the two buffers is current. Otherwise the parity of the rows.
    int phase;
    const uint8_t* awake;  ///< Per tile of the band.
    float* moved;          ///< Per tile of the band; raised to the furthest that a site moved.
};

void sweepBand(const BandPass& pass);

}  // namespace tapcut::sweep
