#include "core/infer/sweep/simd_sweep.h"

#include <algorithm>
#include <vector>

#include "core/infer/sweep/banded_tables.h"
#include "core/infer/sweep/cpu_sweeper.h"
#include "core/infer/sweep/steps.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/infer/sweep/simd_sweep.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tapcut::sweep {
namespace HWY_NAMESPACE {

#include "core/base/simd/number.inl"
// The updates are written in terms of the number type.
#include "core/infer/sweep/updates.inl"

template <class Update>
HWY_NOINLINE void sweepWith(const BandPass& pass, const Update update) {
    const Layout layout = pass.plan->layout;
    const Clock clock = pass.clock;
    float* data = pass.data;
    const int parities = layout.split ? 2 : 1;
    const int tileColumns = kTileWidth / parities;
    const int tiles = (layout.width + kTileWidth - 1) / kTileWidth;

    const int vectorsPerTile = tileColumns / kLanes;
    thread_local std::vector<float> memory;
    memory.assign(static_cast<size_t>(pass.plan->scratchValues() + tiles * vectorsPerTile + 1) * kLanes,
                  0.0F);
    const size_t misalignment = reinterpret_cast<uintptr_t>(memory.data()) / sizeof(float) % kLanes;
    const Scratch moved{memory.data() + kLanes - misalignment, kLanes};  // Per column.
    const Scratch scratch = moved.after(tiles * vectorsPerTile);

    const int end = std::min((pass.band + 1) * kTileHeight, layout.height);
    for (int y = pass.band * kTileHeight + (layout.split ? pass.phase : 0); y < end; y += parities) {
        for (int parity = 0; parity < parities; ++parity) {
            const Stencil stencil = Update::kSimultaneous ? Stencil{1, -1, layout.rowStride(), layout.pitch()}
                                                          : layout.stencil(parity);
            const ptrdiff_t row = layout.site(parity, y);
            for (int first = 0, last = 0; first < tiles; first = last + 1) {
                for (last = first; last < tiles && pass.awake[last] != 0;) ++last;
                const ptrdiff_t stop = std::min(last * tileColumns, layout.columns(parity));
                ptrdiff_t x = ptrdiff_t{first} * tileColumns;
                const auto record = [&](Real distance) HWY_ATTR {
                    store(moved.first + x, maximum(load(moved.first + x), distance));
                };
                if constexpr (Update::kSimultaneous) {
                    if (x >= stop) continue;
                    // The next sites' sums overlap these sites' tanh, whose latency would idle the processor.
                    for (Real ahead = update.localField(data + row + x, stencil); x < stop; x += kLanes) {
                        const Real local = ahead;
                        ahead = update.localField(data + row + x + kLanes, stencil);
                        record(update.settle(data + row + x, local));
                    }
                } else {
                    for (; x < stop; x += kLanes) record(update(data, row + x, stencil, clock, scratch));
                }
            }
        }
    }
    for (int tile = 0; tile < tiles; ++tile) {
        Real furthest = pass.moved[tile];
        for (int vector = 0; vector < vectorsPerTile; ++vector)
            furthest = maximum(furthest, moved[tile * vectorsPerTile + vector]);
        pass.moved[tile] = largestLane(furthest);
    }
}

template <int D>
void sweepSpins(const BandPass& pass) {
    const Plan& plan = *pass.plan;
    const ptrdiff_t from = (plan.marginalChannel() + pass.phase) * plan.layout.pitch();
    const ptrdiff_t to = (plan.marginalChannel() + 1 - pass.phase) * plan.layout.pitch();
    switch (plan.method) {
        case Method::Tap2:
            return sweepWith(pass, TapUpdate<2, D>{from, to});
        case Method::Tap3:
            return sweepWith(pass, TapUpdate<3, D>{from, to});
        case Method::BeliefPropagation:
            return sweepWith(pass, SpinBeliefUpdate<D>{});
        case Method::Gibbs:
            return sweepWith(pass, SpinGibbsUpdate<D>{});
        default:
            return sweepWith(pass, TapUpdate<1, D>{from, to});
    }
}

void sweepBandOnTarget(const BandPass& pass) {
    const Plan& plan = *pass.plan;
    if (plan.spins()) return plan.directions == 2 ? sweepSpins<2>(pass) : sweepSpins<4>(pass);
    switch (plan.method) {
        case Method::Tap2:
            return sweepWith(pass, LabelTapUpdate<2>{plan, pass.tables});
        case Method::BeliefPropagation:
            return sweepWith(pass, LabelBeliefUpdate{plan, pass.tables});
        case Method::Gibbs:
            return sweepWith(pass, LabelGibbsUpdate{plan, pass.tables});
        default:
            return sweepWith(pass, LabelTapUpdate<1>{plan, pass.tables});
    }
}

const char* targetName() {
    return hwy::TargetName(HWY_TARGET);
}

}  // namespace HWY_NAMESPACE
}  // namespace tapcut::sweep
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tapcut::sweep {

HWY_EXPORT(sweepBandOnTarget);
HWY_EXPORT(targetName);

void sweepBand(const BandPass& pass) {
    HWY_DYNAMIC_DISPATCH(sweepBandOnTarget)(pass);
}

std::string simdTargetName() {
    return HWY_DYNAMIC_DISPATCH(targetName)();
}

}  // namespace tapcut::sweep
#endif
