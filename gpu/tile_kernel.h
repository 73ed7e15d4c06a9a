// Several simultaneous sweeps of mean field or TAP per launch.
#pragma once

#include "core/infer/sweep/scalar_updates.h"

namespace tapcut::gpu {

struct Index2 {
    int x;
    int y;
};

/// A block holds a region's couplings in registers and its magnetisations in shared memory. Each sweep
/// spoils one more ring of the region, so regions overlap by a halo as wide as the sweeps are many.
///
/// A backend calls begin, then sweep for each step, then finish, with a barrier between any two.
template <int Order, int D>
struct TileKernel {
    static constexpr int kHalo = 4;
    static constexpr int kThreadsX = 64;
    static constexpr int kThreadsY = 8;
    static constexpr int kRows = 4;  ///< Per thread.
    static constexpr int kInnerWidth = kThreadsX - 2 * kHalo;
    static constexpr int kInnerHeight = kThreadsY * kRows - 2 * kHalo;
    static constexpr int kPitch = kThreadsX + 2;
    static constexpr int kCells = kPitch * (kThreadsY * kRows + 2);

    struct Shared {
        float spins[2][kCells];
    };

    struct Registers {
        sweep::scalar::Couplings<Order, D> couplings[kRows];
    };

    sweep::Layout layout;
    float* data;
    ptrdiff_t from;  ///< From a site to its magnetisation before and after the launch.
    ptrdiff_t to;
    int steps;  ///< At most kHalo.
    float tolerance;
    int* moving;  ///< Unless null, set to 1 if the last step moves a site by the tolerance.

    Index2 blocks() const {
        return {(layout.width + kInnerWidth - 1) / kInnerWidth,
                (layout.height + kInnerHeight - 1) / kInnerHeight};
    }

    TAPCUT_INLINE void begin(Registers& registers, Shared& shared, Index2 block, Index2 thread) const {
        const sweep::Stencil stencil{1, -1, layout.rowStride(), layout.pitch()};
        TAPCUT_UNROLL
        for (int row = 0; row < kRows; ++row) {
            const Index2 at = pixel(block, thread, row);
            float spin = 0;
            registers.couplings[row] = {};
            if (onGrid(at)) {
                const float* site = data + layout.site(at.x, at.y);
                registers.couplings[row].read(site, stencil);
                spin = site[from];
            }
            shared.spins[0][cell(thread, row)] = spin;
        }
        // The ring around the region only feeds the halo, but it must hold numbers.
        const int id = thread.y * kThreadsX + thread.x;
        for (auto& spins : shared.spins) {
            if (id < kPitch) spins[id] = spins[kCells - 1 - id] = 0;
            if (id < kThreadsY * kRows) spins[(id + 1) * kPitch] = spins[(id + 2) * kPitch - 1] = 0;
        }
    }

    TAPCUT_INLINE void sweep(const Registers& registers, Shared& shared, Index2 thread, int step) const {
        const sweep::Stencil stencil{1, -1, kPitch, 0};
        float next[kRows];  // Stored together, so that rows can share the loads of their neighbours.
        TAPCUT_UNROLL
        for (int row = 0; row < kRows; ++row) {
            const float* spin = shared.spins[step & 1] + cell(thread, row);
            next[row] = *spin + registers.couplings[row].change(
                                    *spin, registers.couplings[row].localField(spin, stencil));
        }
        TAPCUT_UNROLL
        for (int row = 0; row < kRows; ++row) shared.spins[1 - (step & 1)][cell(thread, row)] = next[row];
    }

    TAPCUT_INLINE void finish(const Shared& shared, Index2 block, Index2 thread) const {
        if (thread.x < kHalo || thread.x >= kHalo + kInnerWidth) return;
        for (int row = 0; row < kRows; ++row) {
            const int y = thread.y * kRows + row;
            const Index2 at = pixel(block, thread, row);
            if (y < kHalo || y >= kHalo + kInnerHeight || !onGrid(at)) continue;
            const int index = cell(thread, row);
            data[layout.site(at.x, at.y) + to] = shared.spins[steps & 1][index];
            if (moving != nullptr && fabsf(shared.spins[0][index] - shared.spins[1][index]) >= tolerance)
                *moving = 1;
        }
    }

    TAPCUT_INLINE static Index2 pixel(Index2 block, Index2 thread, int row) {
        return {block.x * kInnerWidth - kHalo + thread.x,
                block.y * kInnerHeight - kHalo + thread.y * kRows + row};
    }

    TAPCUT_INLINE static int cell(Index2 thread, int row) {
        return (thread.y * kRows + row + 1) * kPitch + thread.x + 1;
    }

    TAPCUT_INLINE bool onGrid(Index2 at) const {
        return at.x >= 0 && at.y >= 0 && at.x < layout.width && at.y < layout.height;
    }
};

}  // namespace tapcut::gpu
