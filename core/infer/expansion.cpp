#include "core/infer/expansion.h"

#include <numeric>
#include <utility>

#include "core/base/parallel.h"
#include "core/infer/expansion_move.h"

namespace tapcut {
namespace {

constexpr int kTileSide = 48;
constexpr int kReach = 6;  // How far beyond the promising pixels a move in a tile may go.

// Moves over the whole grid are planned several at a time, as far as their graphs fit in modest memory. The
// number ignores the threads, so that the result does too.
constexpr size_t kMostMovesAtOnce = 4;
constexpr size_t kMostPixelsAtOnce = 8'000'000;

/// Expansion within one tile, whose graphs stay in the cache and need few of the labels.
class TileExpansion {
public:
    TileExpansion(const Energy& energy, Plane<Label>& labels, Window tile)
        : energy_(energy),
          labels_(labels),
          tile_(tile),
          own_(tile.right - tile.left, tile.bottom - tile.top),
          withEdges_(own_) {}

    /// Until no label gains anything.
    void run(const Cancel& cancel) {
        measure(tile_);
        const std::vector<int> uses = labelUses();
        std::vector<int> order(uses.size());
        std::iota(order.begin(), order.end(), 0);
        // The common labels clear the noise away, which leaves the others little to do.
        std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return uses[a] > uses[b]; });
        std::vector<Window> untried(order.size(), tile_);
        for (size_t turn = 0, idle = 0; idle < order.size() && !cancel.requested(); ++turn, ++idle) {
            const int alpha = order[turn % order.size()];
            // A label that is nowhere near can save no edge.
            const Window promising =
                cheaperPart(alpha, uses[alpha] > 0 ? withEdges_ : own_, std::exchange(untried[alpha], {}));
            if (promising.empty()) continue;
            move_.plan(energy_, labels_, alpha, promising.grown(kReach) & tile_);
            const Window changed = move_.apply(energy_, labels_);
            if (changed.empty()) continue;
            const Window affected = changed.grown(1) & tile_;
            measure(affected);
            for (Window& window : untried) window = window | affected;
            untried[alpha] = {};
            idle = 0;
        }
    }

private:
    /// In the tile and the ring around it.
    std::vector<int> labelUses() const {
        std::vector<int> uses(energy_.labels());
        const Window frame = tile_.grown(1) & wholeGrid(energy_);
        for (int y = frame.top; y < frame.bottom; ++y) {
            for (int x = frame.left; x < frame.right; ++x) ++uses[labels_(x, y)];
        }
        return uses;
    }

    void measure(Window window) {
        for (int y = window.top; y < window.bottom; ++y) {
            for (int x = window.left; x < window.right; ++x) {
                float cost = own_(x - tile_.left, y - tile_.top) = energy_.unary[labels_(x, y)](x, y);
                forEachEdgeAt(energy_, labels_, x, y, [&](size_t pixel, int d, int own, int other) {
                    if (own != other) cost += energy_.pairCost(pixel, d, own, other) / 2;
                });
                withEdges_(x - tile_.left, y - tile_.top) = cost;
            }
        }
    }

    /// The bounds of the pixels that pay more than alpha would cost them.
    Window cheaperPart(int alpha, const Plane<float>& paid, Window window) const {
        Window part;
        for (int y = window.top; y < window.bottom; ++y) {
            const float* now = paid.row(y - tile_.top) + window.left - tile_.left;
            const float* then = energy_.unary[alpha].row(y) + window.left;
            int first = 0;
            int end = window.right - window.left;
            int found = 0;
            for (int x = 0; x < end; ++x) found += then[x] < now[x] ? 1 : 0;
            if (found == 0) continue;
            while (then[first] >= now[first]) ++first;
            while (then[end - 1] >= now[end - 1]) --end;
            part = part | Window{window.left + first, y, window.left + end, y + 1};
        }
        return part;
    }

    const Energy& energy_;
    Plane<Label>& labels_;
    Window tile_;
    Plane<float> own_;        ///< Each pixel's unary cost.
    Plane<float> withEdges_;  ///< And its half of the edges that are cut.
    ExpansionMove move_;
};

/// Runs the tiles for which `wanted` holds, in four turns, so that those that run together do not touch.
void expandInTiles(const Energy& energy, int shift, const Cancel& cancel, Plane<Label>& labels,
                   const std::function<bool(Window)>& wanted) {
    for (int turn = 0; turn < 4; ++turn) {
        std::vector<Window> tiles;
        for (int y = turn / 2 * kTileSide - shift; y < energy.height(); y += 2 * kTileSide) {
            for (int x = turn % 2 * kTileSide - shift; x < energy.width(); x += 2 * kTileSide)
                tiles.push_back(Window{x, y, x + kTileSide, y + kTileSide} & wholeGrid(energy));
        }
        parallelFor(static_cast<int>(tiles.size()), [&](int index) {
            if (wanted(tiles[index])) TileExpansion(energy, labels, tiles[index]).run(cancel);
        });
    }
}

bool differIn(Window window, const Plane<Label>& a, const Plane<Label>& b) {
    for (int y = window.top; y < window.bottom; ++y) {
        if (!std::equal(a.row(y) + window.left, a.row(y) + window.right, b.row(y) + window.left)) return true;
    }
    return false;
}

/// Follows up the changes since `before` in their tiles, which spares cycles over the whole grid.
bool settleChanges(const Energy& energy, const Plane<Label>& before, const Cancel& cancel,
                   Plane<Label>& labels) {
    const Plane<Label> start = labels;
    for (const int shift : {0, kTileSide / 2})
        expandInTiles(energy, shift, cancel, labels,
                      [&](Window tile) { return differIn(tile, labels, before); });
    return labels != start;
}

/// Tries each label that has not failed since the labels last changed. False once there is none.
bool expandOverGrid(const Energy& energy, const Cancel& cancel, std::vector<ExpansionMove>& moves,
                    std::vector<bool>& failed, Plane<Label>& labels) {
    for (int next = 0; next < energy.labels() && !cancel.requested();) {
        std::vector<int> alphas;
        for (; next < energy.labels() && alphas.size() < moves.size(); ++next) {
            if (!failed[next]) alphas.push_back(next);
        }
        parallelFor(static_cast<int>(alphas.size()),
                    [&](int index) { moves[index].plan(energy, labels, alphas[index], wholeGrid(energy)); });
        bool upToDate = true;
        for (size_t index = 0; index < alphas.size(); ++index) {
            const bool changed = !moves[index].apply(energy, labels).empty();
            if (changed) failed.assign(failed.size(), false);
            failed[alphas[index]] = upToDate;
            upToDate = upToDate && !changed;
        }
    }
    return std::find(failed.begin(), failed.end(), false) != failed.end();
}

}  // namespace

Plane<Label> cheapestLabels(const Energy& energy) {
    Plane<Label> labels(energy.width(), energy.height());
    Plane<float> lowest = energy.unary[0];
    for (int label = 1; label < energy.labels(); ++label) {
        for (size_t i = 0; i < labels.size(); ++i) {
            const float cost = energy.unary[label][i];
            labels[i] = cost < lowest[i] ? static_cast<Label>(label) : labels[i];
            lowest[i] = std::min(cost, lowest[i]);
        }
    }
    return labels;
}

Summary expand(const Energy& energy, const SolverOptions& options, Plane<Label>& labels) {
    Summary summary;
    std::vector<bool> failed(energy.labels());
    std::vector<ExpansionMove> moves(
        std::clamp<size_t>(kMostPixelsAtOnce / labels.size(), 1, kMostMovesAtOnce));
    for (bool more = true; more; ++summary.iterations) {
        if (summary.iterations == options.iterations) summary.stop = Stop::IterationLimit;
        if (options.cancel.requested()) summary.stop = Stop::Cancelled;
        if (summary.stop != Stop::Converged) break;
        if (summary.iterations < kCyclesInTiles) {
            expandInTiles(energy, summary.iterations * kTileSide / kCyclesInTiles, options.cancel, labels,
                          [](Window) { return true; });
            continue;
        }
        const Plane<Label> before = labels;
        more = expandOverGrid(energy, options.cancel, moves, failed, labels);
        if (more && settleChanges(energy, before, options.cancel, labels))
            failed.assign(failed.size(), false);
    }
    return summary;
}

}  // namespace tapcut
