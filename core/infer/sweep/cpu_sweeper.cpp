#include "core/infer/sweep/cpu_sweeper.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/infer/sweep/simd_sweep.h"

namespace tapcut::sweep {
namespace {

constexpr int kTilesWorthThreads = 64;

/// The flagged tiles and their neighbours.
Plane<uint8_t> withNeighbours(const Plane<uint8_t>& flagged) {
    Plane<uint8_t> result(flagged.width(), flagged.height());
    for (int y = 0; y < flagged.height(); ++y) {
        for (int x = 0; x < flagged.width(); ++x) {
            if (flagged(x, y) == 0) continue;
            for (int row = std::max(y - 1, 0); row < std::min(y + 2, flagged.height()); ++row) {
                for (int column = std::max(x - 1, 0); column < std::min(x + 2, flagged.width()); ++column) {
                    result(column, row) = 1;
                }
            }
        }
    }
    return result;
}

/// Copies the magnetisations of the tiles that `pick(x, y)` names from buffer `from` to the other one.
template <class Pick>
void mirrorTiles(Grid& grid, int from, Pick pick) {
    const Layout& layout = grid.plan().layout;
    const ptrdiff_t distance = from == 0 ? layout.pitch() : -layout.pitch();
    for (int band = 0; band < grid.awake().height(); ++band) {
        for (int tile = 0; tile < grid.awake().width(); ++tile) {
            if (!pick(tile, band)) continue;
            for (int y = band * kTileHeight; y < std::min((band + 1) * kTileHeight, layout.height); ++y) {
                float* source = grid.data() + layout.site(tile * kTileWidth, y) +
                                (grid.plan().marginalChannel() + from) * layout.pitch();
                std::copy_n(source, std::min(kTileWidth, layout.width - tile * kTileWidth),
                            source + distance);
            }
        }
    }
}

/// Returns how far each tile moved.
Plane<float> sweepOnce(Grid& grid, const Plane<uint8_t>& active, Clock clock, int current) {
    const Plan& plan = grid.plan();
    Plane<float> moved(active.width(), active.height());
    std::vector<int> bands;
    int64_t tiles = 0;
    for (int band = 0; band < active.height(); ++band) {
        const auto count = std::count(active.row(band), active.row(band) + active.width(), 1);
        if (count > 0) bands.push_back(band);
        tiles += count;
    }
    const ForEach forEach = tiles * plan.values() >= kTilesWorthThreads ? parallelFor : forEachInTurn;
    for (int phase = 0; phase < (plan.simultaneous() ? 1 : 2); ++phase) {
        forEach(static_cast<int>(bands.size()), [&](int index) {
            const int band = bands[index];
            sweepBand({&plan, grid.data(), grid.tables().data(), clock, band,
                       plan.simultaneous() ? current : phase, active.row(band), moved.row(band)});
        });
    }
    return moved;
}

}  // namespace

Summary CpuSweeper::run(Grid& grid, const Run& run) {
    const Plan& plan = grid.plan();
    Plane<uint8_t>& awake = grid.awake();
    const bool skips = run.tolerance > 0;
    if (!skips) std::fill(awake.begin(), awake.end(), 1);
    Summary summary{plan.method, 0, Stop::IterationLimit, false};
    Plane<uint8_t> previous(awake.width(), awake.height(), 1);
    int current = 0;
    while (true) {
        if (std::count(awake.begin(), awake.end(), 1) == 0) summary.stop = Stop::Converged;
        if (run.cancel.requested()) summary.stop = Stop::Cancelled;
        if (summary.stop != Stop::IterationLimit || summary.iterations == run.sweeps) break;

        const Plane<uint8_t> active = withNeighbours(awake);
        if (plan.simultaneous()) {
            // A resting tile is read from both buffers, so they have to agree.
            mirrorTiles(grid, current,
                        [&](int x, int y) { return previous(x, y) != 0 && active(x, y) == 0; });
        }
        const Plane<float> moved = sweepOnce(grid, active, run.clock(summary.iterations++), current);
        for (size_t tile = 0; skips && tile < moved.size(); ++tile)
            awake[tile] = moved[tile] >= run.tolerance ? 1 : 0;
        previous = active;
        if (plan.simultaneous()) current = 1 - current;
    }
    if (current == 1) mirrorTiles(grid, current, [&](int x, int y) { return previous(x, y) != 0; });
    std::fill(grid.edited().begin(), grid.edited().end(), 1);
    return summary;
}

}  // namespace tapcut::sweep
