// Many in-place sweeps per launch: belief propagation, Gibbs sampling and the K-label methods.
#pragma once

#include "core/infer/sweep/scalar_updates.h"

namespace tapcut::gpu {

/// A persistent kernel. A backend calls pass for each phase, with a barrier over the whole device between
/// any two. A phase updates the sites of one colour, none of which are neighbours.
template <class Update>
struct ColourKernel {
    Update update;
    sweep::Layout layout;
    float* data;
    float* scratch;      ///< Plan::scratchValues() floats per thread.
    sweep::Clock clock;  ///< Of the first sweep.
    int sweeps;
    float tolerance;
    int* moving;  ///< Unless null, set to 1 if the last sweep moves a site by the tolerance.

    TAPCUT_INLINE int phases() const { return 4 * sweeps; }
    TAPCUT_INLINE int sitesPerColour() const { return layout.columns(0) * ((layout.height + 1) / 2); }

    TAPCUT_INLINE void pass(int phase, int thread, int threads) const {
        const int step = phase / 4;
        const int xParity = phase & 1;
        const int yParity = (phase >> 1) & 1;
        const int columns = layout.columns(xParity);
        const int sites = columns * ((layout.height + 1 - yParity) / 2);
        const sweep::Stencil stencil = layout.stencil(xParity);
        const sweep::Clock now{clock.seed, clock.sweep + step, clock.sample + step};
        for (int index = thread; index < sites; index += threads) {
            const ptrdiff_t at = layout.site(index % columns * 2 + xParity, index / columns * 2 + yParity);
            const float moved = update(data, at, stencil, now, {scratch + thread, threads});
            if (moving != nullptr && step + 1 == sweeps && moved >= tolerance) *moving = 1;
        }
    }
};

}  // namespace tapcut::gpu
