#include "core/nn/cpu/attention_kernel.h"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cmath>

#include "core/base/simd/kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/nn/cpu/attention_kernel.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tapcut::nn {
namespace HWY_NAMESPACE {

#include "core/base/simd/number.inl"
// It is written in terms of the number type.
#include "core/base/simd/fast_math.inl"

// Each lane is a query. Keys and values are then read as they lie, and the softmax needs no sums across
// lanes. Keys come in blocks, with a running maximum (Milakov and Gimelshein, 2018), so the scores stay in
// the cache.
constexpr int kVectors = 3;  // Times kRows, they fill AVX2's registers.
constexpr int kRows = 4;
constexpr ptrdiff_t kTile = ptrdiff_t{kVectors} * kLanes;
constexpr int kKeyBlock = 64;
constexpr float kNoScore = -1e30F;

struct KeyBlock {
    float* keys;
    float* values;
    float* biases;
    int count;  ///< A multiple of kRows.
    ptrdiff_t depth;
};

/// A tile's rows of kTile lanes.
struct Tile {
    Tile(float* memory, ptrdiff_t depth)
        : queries(memory),
          sums(queries + depth * kTile),
          highest(sums + depth * kTile),
          total(highest + kTile) {}

    static ptrdiff_t size(ptrdiff_t depth) { return 2 * (depth + 1) * kTile; }

    float* queries;
    float* sums;
    float* highest;
    float* total;
};

/// to[row] = start(row) + the sum over k of factors[row * rowStep + k * step] * lanes[k], for kRows rows.
template <int Vectors, class Start>
TAPCUT_INLINE void accumulate(float* to, Start start, const float* factors, ptrdiff_t rowStep, ptrdiff_t step,
                              const float* lanes, ptrdiff_t length) {
    Real sums[kRows * Vectors];
    TAPCUT_UNROLL
    for (int i = 0; i < kRows * Vectors; ++i) sums[i] = start(i / Vectors, i % Vectors);
    for (; length > 0; --length, factors += step, lanes += kTile) {
        TAPCUT_UNROLL
        for (ptrdiff_t i = 0; i < ptrdiff_t{kRows} * Vectors; ++i)
            sums[i] = sums[i] + load(lanes + i % Vectors * kLanes) * factors[i / Vectors * rowStep];
    }
    TAPCUT_UNROLL
    for (ptrdiff_t i = 0; i < ptrdiff_t{kRows} * Vectors; ++i)
        store(to + i / Vectors * kTile + i % Vectors * kLanes, sums[i]);
}

template <int Vectors>
HWY_NOINLINE void absorb(const KeyBlock block, const Tile tile, float* scores) {
    for (int key = 0; key < block.count; key += kRows) {
        accumulate<Vectors>(
            scores + key * kTile, [&](int row, int) HWY_ATTR { return Real(block.biases[key + row]); },
            block.keys + key * block.depth, block.depth, 1, tile.queries, block.depth);
    }
    Real decay[Vectors];
    for (ptrdiff_t vector = 0; vector < Vectors; ++vector) {
        float* own = scores + vector * kLanes;
        const Real before = load(tile.highest + vector * kLanes);
        Real highest = before;
        for (int key = 0; key < block.count; ++key) highest = maximum(highest, load(own + key * kTile));
        decay[vector] = fastExp(before - highest);
        Real total = load(tile.total + vector * kLanes) * decay[vector];
        for (int key = 0; key < block.count; ++key) {
            const Real weight = fastExp(load(own + key * kTile) - highest);
            store(own + key * kTile, weight);
            total = total + weight;
        }
        store(tile.highest + vector * kLanes, highest);
        store(tile.total + vector * kLanes, total);
    }
    for (ptrdiff_t column = 0; column < block.depth; column += kRows) {
        float* sums = tile.sums + column * kTile;
        accumulate<Vectors>(
            sums,
            [&](int row, ptrdiff_t vector)
                HWY_ATTR { return load(sums + row * kTile + vector * kLanes) * decay[vector]; },
            block.values + column, 1, block.depth, scores, block.count);
    }
}

/// All the padding counts as one key, with the weight of many.
void gatherKeys(const Attention& attention, const Window& window, ptrdiff_t column, int first,
                KeyBlock& block) {
    const auto real = static_cast<int>(window.keys.size());
    const int left = real + (window.padding > 0 ? 1 : 0) - first;
    block.count = std::min((left + kRows - 1) / kRows * kRows, kKeyBlock);
    for (int index = 0; index < block.count; ++index) {
        const bool pads = first + index == real && window.padding > 0;
        const int row = window.keys[std::min(first + index, real - 1)];
        std::copy_n((pads ? attention.paddingKey.row(0) : attention.keys.row(row)) + column, block.depth,
                    block.keys + index * block.depth);
        std::copy_n((pads ? attention.paddingValue.row(0) : attention.values.row(row)) + column, block.depth,
                    block.values + index * block.depth);
        block.biases[index] = index < left ? 0 : kNoScore;
        if (pads) block.biases[index] = std::log(static_cast<float>(window.padding));
    }
}

void attendHeadOnTarget(const Attention& attention, const Window& window, int head, int first, int count,
                        const Tensor& output) {
    const ptrdiff_t depth = attention.queries.width / attention.heads;
    const ptrdiff_t column = head * depth;
    const ptrdiff_t tiles = (count + kTile - 1) / kTile;
    const auto memory =
        hwy::AllocateAligned<float>(tiles * Tile::size(depth) + kKeyBlock * (kTile + 2 * depth + 1));
    const auto tileOf = [&](ptrdiff_t query) {
        return Tile(memory.get() + query / kTile * Tile::size(depth), depth);
    };
    float* scores = memory.get() + tiles * Tile::size(depth);
    std::fill(memory.get(), scores, 0.0F);
    KeyBlock block{scores + kKeyBlock * kTile, scores + kKeyBlock * (kTile + depth),
                   scores + kKeyBlock * (kTile + 2 * depth), 0, depth};

    const float scale = 1 / std::sqrt(static_cast<float>(depth));
    for (int query = 0; query < count; ++query) {
        const Tile tile = tileOf(query);
        const float* from = attention.queries.row(window.queries[first + query]) + column;
        for (ptrdiff_t i = 0; i < depth; ++i) tile.queries[i * kTile + query % kTile] = from[i] * scale;
        tile.highest[query % kTile] = kNoScore;
    }
    for (int key = 0; key < std::ssize(window.keys) + (window.padding > 0 ? 1 : 0); key += kKeyBlock) {
        gatherKeys(attention, window, column, key, block);
        for (ptrdiff_t query = 0; query < count; query += kTile) {
            const ptrdiff_t vectors = (count - query + kLanes - 1) / kLanes;
            (vectors == 1   ? absorb<1>
             : vectors == 2 ? absorb<2>
                            : absorb<kVectors>)(block, tileOf(query), scores);
        }
    }
    for (int query = 0; query < count; ++query) {
        const Tile tile = tileOf(query);
        const float share = 1 / tile.total[query % kTile];
        float* to = output.row(window.queries[first + query]) + column;
        for (ptrdiff_t i = 0; i < depth; ++i) to[i] = tile.sums[i * kTile + query % kTile] * share;
    }
}

}  // namespace HWY_NAMESPACE
}  // namespace tapcut::nn
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tapcut::nn {

HWY_EXPORT(attendHeadOnTarget);

void attendHead(const Attention& attention, const Window& window, int head, int first, int count,
                const Tensor& output) {
    HWY_DYNAMIC_DISPATCH(attendHeadOnTarget)(attention, window, head, first, count, output);
}

}  // namespace tapcut::nn
#endif
