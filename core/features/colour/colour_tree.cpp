#include "core/features/colour/colour_tree.h"

#include <algorithm>
#include <queue>
#include <span>

namespace tapcut {
namespace {

struct Cell {
    int node;
    std::span<Quad> samples;
    Quad mean;
    Quad axis;
    float spread;

    bool operator<(const Cell& other) const { return spread < other.spread; }
};

Cell measure(int node, std::span<Quad> samples) {
    Quad mean = Quad::Zero();
    for (const Quad& sample : samples) mean += sample;
    mean /= static_cast<float>(std::max<size_t>(samples.size(), 1));
    Eigen::Matrix4f scatter = Eigen::Matrix4f::Zero();
    for (const Quad& sample : samples) {
        const Eigen::Vector4f offset = sample - mean;
        scatter.noalias() += offset * offset.transpose();
    }
    int widest = 0;
    scatter.diagonal().maxCoeff(&widest);
    Eigen::Vector4f axis = Eigen::Vector4f::Unit(widest);
    for (int step = 0; step < 6; ++step) axis = (scatter * axis).normalized();
    return {node, samples, mean, axis, axis.dot(scatter * axis)};
}

}  // namespace

ColourTree::ColourTree(std::vector<Quad> samples, int cells) : nodes_(1) {
    std::priority_queue<Cell> leaves;
    leaves.push(measure(0, samples));
    for (int count = 1; count < cells && leaves.top().spread > 1; ++count) {
        const Cell cell = leaves.top();
        leaves.pop();
        const float threshold = (cell.axis * cell.mean).sum();
        const auto upper = std::partition(cell.samples.begin(), cell.samples.end(), [&](const Quad& sample) {
            return (cell.axis * sample).sum() <= threshold;
        });
        const auto children = static_cast<int>(nodes_.size());
        const int number = nodes_[cell.node].cell;
        nodes_[cell.node] = {cell.axis, threshold, children, 0};
        nodes_.push_back({.cell = number});
        nodes_.push_back({.cell = count});
        leaves.push(measure(children, {cell.samples.begin(), upper}));
        leaves.push(measure(children + 1, {upper, cell.samples.end()}));
    }
}

}  // namespace tapcut
