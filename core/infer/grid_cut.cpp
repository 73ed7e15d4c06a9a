#include "core/infer/grid_cut.h"

#define MAXFLOW_INCLUDE_TEMPLATE_IMPLEMENTATION
#include <maxflow.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/setting_names.h"

namespace tapcut {
namespace {

// Integers keep reused flows exact, and 64 bits cost nothing beside the library's pointers.
using Capacity = int64_t;
using Graph = maxflow::Graph<Capacity, Capacity, double>;

constexpr int kBlock = 4;
constexpr int kBlockNodes = kBlock * kBlock;
constexpr int kAbsent = -1;
constexpr int kWeightBits = 40;
constexpr double kWeightHeadroom = 64;
constexpr double kLargestCapacity = 0x1p52;  // More than a pixel's edges can ever outweigh.
constexpr int kMostNodes = 1 << 27;          // The library counts arcs in an int.
constexpr double kBytesPerNode = 350;

struct Block {
    int x;
    int y;
};

/// The blocks outside the graph that, with the ring of pixels around them, hold both labels.
std::vector<Block> unprovenBlocks(const Plane<uint8_t>& labels, const Plane<int>& firstNode) {
    std::vector<Block> blocks;
    const int width = labels.width();
    std::vector<uint8_t> seenPerColumn(width + kBlock + 2);
    uint8_t* seen = seenPerColumn.data() + 1;
    for (int by = 0; by < firstNode.height(); ++by) {
        std::fill(seenPerColumn.begin(), seenPerColumn.end(), 0);
        for (int y = std::max(by * kBlock - 1, 0); y < std::min((by + 1) * kBlock + 1, labels.height());
             ++y) {
            const uint8_t* row = labels.row(y);
            for (int x = 0; x < width; ++x) seen[x] |= row[x] + 1;
        }
        for (int bx = 0; bx < firstNode.width(); ++bx) {
            if (firstNode(bx, by) != kAbsent) continue;
            uint8_t both = 0;
            for (int x = -1; x <= kBlock; ++x) both |= seen[bx * kBlock + x];
            if (both == 3) blocks.push_back({bx, by});
        }
    }
    return blocks;
}

/// The absent blocks within `reach` blocks of any of `centres`, in reading order.
std::vector<Block> withSurroundings(const std::vector<Block>& centres, int reach,
                                    const Plane<int>& firstNode) {
    Plane<uint8_t> wanted(firstNode.width(), firstNode.height());
    for (const Block centre : centres) {
        for (int y = std::max(centre.y - reach, 0); y < std::min(centre.y + reach + 1, wanted.height());
             ++y) {
            std::fill(wanted.row(y) + std::max(centre.x - reach, 0),
                      wanted.row(y) + std::min(centre.x + reach + 1, wanted.width()), 1);
        }
    }
    std::vector<Block> blocks;
    for (int y = 0; y < wanted.height(); ++y) {
        for (int x = 0; x < wanted.width(); ++x) {
            if (wanted(x, y) != 0 && firstNode(x, y) == kAbsent) blocks.push_back({x, y});
        }
    }
    return blocks;
}

}  // namespace

class GridCut::Flow {
public:
    Plane<uint8_t> solve(const BinaryEnergy& energy) {
        const WeightRange range = weightRange(energy.weights);
        if (range.lowest < 0) {
            throw Error(
                text("A graph cut needs every edge to cost more when its labels differ, and here one costs "
                     "less. Use ",
                     nameOf(Setting::Method), " lbp or gibbs, or remove the negative weights."));
        }
        if (canReuse(energy, range.highest)) {
            updateBiases(energy);
            updateWeights(energy);
        } else {
            restart(energy, range.highest);
        }
        stale_ = true;  // In case growing throws.
        Plane<uint8_t> labels = preferredLabels(energy);
        for (int round = 0;; ++round) {
            if (!blocks_.empty()) cut(labels, round > 0 && hasTrees_);
            const std::vector<Block> unproven = unprovenBlocks(labels, firstNode_);
            if (unproven.empty()) break;
            // Reaching further each round bounds the rounds when a wide region has to change its label.
            grow(energy, withSurroundings(unproven, std::min(round, 8), firstNode_));
        }
        stale_ = false;
        return labels;
    }

    void forget() { stale_ = true; }
    int nodeCount() const { return static_cast<int>(blocks_.size()) * kBlockNodes; }

private:
    struct Edge {
        uint32_t site;  ///< 4 * pixel + direction.
        float weight;
    };

    bool canReuse(const BinaryEnergy& energy, float highestWeight) const {
        const double ratio = std::ldexp(highestWeight * scale_, -kWeightBits);
        return !stale_ && energy.width() == width_ && energy.height() == height_ &&
               energy.directions() == directions_ && ratio < kWeightHeadroom && ratio > 1 / kWeightHeadroom;
    }

    void restart(const BinaryEnergy& energy, float highestWeight) {
        width_ = energy.width();
        height_ = energy.height();
        directions_ = energy.directions();
        scale_ = std::ldexp(1.0, kWeightBits - std::ilogb(std::max(highestWeight, 1e-20F)));
        clearGraph();
    }

    void clearGraph() {
        firstNode_ = Plane<int>((width_ + kBlock - 1) / kBlock, (height_ + kBlock - 1) / kBlock, kAbsent);
        blocks_.clear();
        biases_.clear();
        edges_.clear();
        if (graph_) graph_->reset();
        hasTrees_ = false;
    }

    Capacity capacity(float cost) const {
        return static_cast<Capacity>(std::clamp(cost * scale_, -kLargestCapacity, kLargestCapacity));
    }

    Plane<uint8_t> preferredLabels(const BinaryEnergy& energy) const {
        Plane<uint8_t> labels(width_, height_);
        const auto smallest = static_cast<float>(1 / scale_);
        std::transform(energy.bias.begin(), energy.bias.end(), labels.begin(),
                       [smallest](float bias) { return bias >= smallest; });
        return labels;
    }

    int nodeAt(int x, int y) const {
        if (x < 0 || y < 0 || x >= width_ || y >= height_) return kAbsent;
        const int first = firstNode_(x / kBlock, y / kBlock);
        return first == kAbsent ? kAbsent : first + y % kBlock * kBlock + x % kBlock;
    }

    template <class Visit>
    void forEachNode(Block block, Visit visit) const {
        const int first = firstNode_(block.x, block.y);
        for (int y = 0; y < std::min(kBlock, height_ - block.y * kBlock); ++y) {
            for (int x = 0; x < std::min(kBlock, width_ - block.x * kBlock); ++x) {
                visit(first + y * kBlock + x, block.x * kBlock + x, block.y * kBlock + y);
            }
        }
    }

    void touch(int node) {
        if (hasTrees_) graph_->mark_node(node);
    }

    void addBias(int node, Capacity amount) {
        graph_->set_trcap(node, graph_->get_trcap(node) + amount);
        touch(node);
    }

    void grow(const BinaryEnergy& energy, std::vector<Block> blocks) {
        const size_t needed = (blocks_.size() + blocks.size()) * kBlockNodes;
        if (needed > reserved_) {
            // The library's own growth would invalidate its search trees, so start a larger graph.
            if (needed > kMostNodes) throw Error("The graph cut is too large. Use a smaller image or a box.");
            requireMemory(static_cast<double>(needed) * kBytesPerNode, "The graph cut",
                          "Use a smaller image or a box.");
            blocks.insert(blocks.begin(), blocks_.begin(), blocks_.end());
            graph_.reset();
            reserved_ = 0;
            clearGraph();
            const size_t nodes = std::min(
                {firstNode_.size() * kBlockNodes, std::max<size_t>(3 * needed, 1 << 19), size_t{kMostNodes}});
            graph_ = std::make_unique<Graph>(static_cast<int>(nodes), static_cast<int>(4 * nodes),
                                             [](const char*) { throw std::bad_alloc(); });
            reserved_ = nodes;
        }
        for (const Block block : blocks) addBlock(energy, block);
    }

    void addBlock(const BinaryEnergy& energy, Block block) {
        const int first = graph_->add_node(kBlockNodes);
        firstNode_(block.x, block.y) = first;
        blocks_.push_back(block);
        biases_.resize(first + kBlockNodes);
        const int left = block.x * kBlock;
        const int top = block.y * kBlock;
        // The nodes of the block and of the ring around it, which spares a search for each edge.
        std::array<std::array<int, kBlock + 2>, kBlock + 2> nodes;
        for (int y = -1; y <= kBlock; ++y) {
            for (int x = -1; x <= kBlock; ++x) nodes[y + 1][x + 1] = nodeAt(left + x, top + y);
        }
        const int columns = std::min(kBlock, width_ - left);
        const int rows = std::min(kBlock, height_ - top);
        forEachNode(block, [&](int node, int x, int y) {
            biases_[node] = energy.bias(x, y);
            addBias(node, capacity(biases_[node]));
        });
        for (int d = 0; d < directions_; ++d) {
            const auto [dx, dy] = kDirections[d];
            const float* weights = energy.weights[d].row(0);
            for (int y = -dy; y < rows; ++y) {
                for (int x = std::min(-dx, 0); x < columns + std::max(-dx, 0); ++x) {
                    const int from = nodes[y + 1][x + 1];
                    const int to = nodes[y + 1 + dy][x + 1 + dx];
                    if (std::min(from, to) == kAbsent || std::max(from, to) < first) continue;
                    const auto pixel = static_cast<uint32_t>((top + y) * width_ + left + x);
                    const Capacity both = capacity(weights[pixel]);
                    graph_->add_edge(from, to, both, both);
                    edges_.push_back({4 * pixel + d, weights[pixel]});
                    if (std::min(from, to) < first) touch(std::min(from, to));
                }
            }
        }
    }

    void updateBiases(const BinaryEnergy& energy) {
        for (const Block block : blocks_) {
            forEachNode(block, [&](int node, int x, int y) {
                const float bias = energy.bias(x, y);
                if (bias == biases_[node]) return;
                addBias(node, capacity(bias) - capacity(biases_[node]));
                biases_[node] = bias;
            });
        }
    }

    void updateWeights(const BinaryEnergy& energy) {
        for (size_t index = 0; index < edges_.size(); ++index) {
            Edge& edge = edges_[index];
            const float weight = energy.weights[edge.site % 4][edge.site / 4];
            if (weight == edge.weight) continue;
            const Graph::arc_id forward = graph_->get_first_arc() + 2 * index;
            const Capacity flow = capacity(edge.weight) - graph_->get_rcap(forward);
            const Capacity limit = capacity(weight);
            const Capacity kept = std::clamp(flow, -limit, limit);
            graph_->set_rcap(forward, limit - kept);
            graph_->set_rcap(forward + 1, limit + kept);
            // Flow that no longer fits goes back to the terminals at both ends.
            int from = 0;
            int to = 0;
            graph_->get_arc_ends(forward, from, to);
            addBias(from, flow - kept);
            addBias(to, kept - flow);
            edge.weight = weight;
        }
    }

    /// With `changesOnly`, the labels are those of the last cut, and preferred ones where the graph has
    /// grown.
    void cut(Plane<uint8_t>& labels, bool changesOnly) {
        const auto read = [&](int node, int x, int y) {
            labels(x, y) = graph_->what_segment(node, Graph::SINK) == Graph::SOURCE ? 1 : 0;
        };
        if (!changesOnly) {
            graph_->maxflow(std::exchange(hasTrees_, true));
            for (const Block block : blocks_) forEachNode(block, read);
            return;
        }
        maxflow::Block<Graph::node_id> changed(1024, [](const char*) { throw std::bad_alloc(); });
        graph_->maxflow(true, &changed);
        for (const Graph::node_id* node = changed.ScanFirst(); node != nullptr; node = changed.ScanNext()) {
            graph_->remove_from_changed_list(*node);
            const Block block = blocks_[*node / kBlockNodes];
            read(*node, block.x * kBlock + *node % kBlock, block.y * kBlock + *node % kBlockNodes / kBlock);
        }
    }

    std::unique_ptr<Graph> graph_;
    size_t reserved_ = 0;
    int width_ = 0;
    int height_ = 0;
    int directions_ = 0;
    double scale_ = 1;
    bool stale_ = true;
    bool hasTrees_ = false;
    Plane<int> firstNode_;
    std::vector<Block> blocks_;
    std::vector<float> biases_;  ///< Per node, as the graph holds them.
    std::vector<Edge> edges_;    ///< In the graph's order.
};

GridCut::GridCut() : flow_(std::make_unique<Flow>()) {}
GridCut::~GridCut() = default;
GridCut::GridCut(GridCut&&) noexcept = default;
GridCut& GridCut::operator=(GridCut&&) noexcept = default;

Plane<uint8_t> GridCut::solve(const BinaryEnergy& energy) {
    return flow_->solve(energy);
}

void GridCut::forget() {
    flow_->forget();
}

int GridCut::nodeCount() const {
    return flow_->nodeCount();
}

}  // namespace tapcut
