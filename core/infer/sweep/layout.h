// Where the marginal solvers keep their numbers, on the CPU and on the GPU alike.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/simd/kernel.h"
#include "core/infer/solver_options.h"

namespace tapcut::sweep {

inline constexpr int kTileWidth = 64;
inline constexpr int kTileHeight = 8;

/// Neighbour n < D lies in direction n of kDirections; neighbour D + n lies opposite to it.
enum Neighbour { kEast, kSouth, kSouthEast, kSouthWest, kWest, kNorth, kNorthWest, kNorthEast };

/// Distances in floats from a site to the sites around it, and to its next channel.
struct Stencil {
    ptrdiff_t east;
    ptrdiff_t west;
    ptrdiff_t south;
    ptrdiff_t channel;

    TAPCUT_INLINE ptrdiff_t to(int neighbour, int directions) const {
        const bool ahead = neighbour < directions;
        const int direction = ahead ? neighbour : neighbour - directions;
        if (direction == kEast) return ahead ? east : west;
        const ptrdiff_t vertical = ahead ? south : -south;
        if (direction == kSouth) return vertical;
        return vertical + ((direction == kSouthEast) == ahead ? east : west);
    }
};

/// One buffer holds all channels. Zeros surround the grid, and an edge that
/// leaves it has no weight, so that no update needs a test for the border.
///
/// Methods that update in place do so in four colours, by the parity of x and y. For them a row is `split`
/// into its even and its odd columns, which makes the sites of one colour contiguous, and its many
/// channels lie together. Otherwise each channel is a whole plane, which streams best.
struct Layout {
    int width = 0;
    int height = 0;
    int channels = 0;
    bool split = false;

    /// Floats in one run of contiguous sites, with the zeros in front of it.
    TAPCUT_INLINE ptrdiff_t run() const {
        return (columns(0) + 2 * kMaxLanes - 1) / kMaxLanes * ptrdiff_t{kMaxLanes};
    }
    TAPCUT_INLINE int columns(int parity) const { return split ? (width + 1 - parity) / 2 : width; }

    /// From a site to its next channel. The odd extra keeps channels from sharing the caches' sets.
    TAPCUT_INLINE ptrdiff_t pitch() const {
        return split ? 2 * run() : run() * (height + 2) / 1024 * 1024 + 1024 + 9 * ptrdiff_t{kMaxLanes};
    }
    TAPCUT_INLINE ptrdiff_t rowStride() const { return split ? pitch() * channels : run(); }
    TAPCUT_INLINE size_t size() const {
        return pitch() * channels * (split ? height + 2 : 1) + 2 * ptrdiff_t{kMaxLanes};
    }

    TAPCUT_INLINE ptrdiff_t site(int x, int y) const {
        return rowStride() * (y + 1) + kMaxLanes + (split ? (x & 1) * run() + (x >> 1) : x);
    }

    TAPCUT_INLINE Stencil stencil(int parity) const {
        if (!split) return {1, -1, rowStride(), pitch()};
        if (parity == 0) return {run(), run() - 1, rowStride(), pitch()};
        return {1 - run(), -run(), rowStride(), pitch()};
    }
};

/// Label-pair tables as a constant, which no method needs, plus a band about the diagonal.
struct BandShape {
    int radius = 0;
    bool dense = false;     ///< The band is the whole table.
    bool shared = false;    ///< Every neighbour sees the same table.
    bool toeplitz = false;  ///< An entry depends on a - b alone.
    bool strong = false;    ///< exp(-cost) may underflow.

    TAPCUT_INLINE int width() const { return 2 * radius + 1; }
};

/// What is solved, and which channel holds what: first the unary terms, then the weights, then the state.
///
/// A spin problem has one unary channel (the field h), couplings J for weights, and a magnetisation for its
/// marginal. A label problem has costs and weights divided by T, and a probability per label.
struct Plan {
    Layout layout;
    Method method = Method::MeanField;
    int directions = 0;
    int labels = 0;  ///< 0 for spins.
    int terms = 1;
    BandShape band;

    TAPCUT_INLINE bool spins() const { return labels == 0; }
    TAPCUT_INLINE int values() const { return spins() ? 1 : labels; }
    TAPCUT_INLINE int weightChannel(int term, int direction) const {
        return values() + term * directions + direction;
    }
    TAPCUT_INLINE int marginalChannel() const { return weightChannel(terms, 0); }
    /// The next magnetisation, the messages to each neighbour, or the current sample.
    TAPCUT_INLINE int workChannel() const { return marginalChannel() + values(); }

    /// Whether all sites update at once, from one buffer into another.
    TAPCUT_INLINE bool simultaneous() const {
        return spins() && method != Method::BeliefPropagation && method != Method::Gibbs;
    }

    TAPCUT_INLINE int workChannels() const {
        if (method == Method::BeliefPropagation) return 2 * directions * values();
        return spins() || method == Method::Gibbs ? values() : 0;
    }

    /// Numbers that an update keeps per site while it works.
    TAPCUT_INLINE int scratchValues() const { return spins() ? 0 : 3 * labels + band.width(); }
};

/// What changes from one sweep to the next. Only the sampler looks at it.
struct Clock {
    uint32_t seed;
    int sweep;   ///< Counted from the start of the chain.
    int sample;  ///< How many sweeps the running mean already holds.
};

}  // namespace tapcut::sweep
