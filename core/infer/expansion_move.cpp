#include "core/infer/expansion_move.h"

#include <cmath>
#include <utility>

namespace tapcut {
namespace {

constexpr float kPinned = -1e37F;
constexpr double kRounding = 1e-12;

/// An edge's cost for each choice of its two ends.
struct EdgeChoices {
    float keepBoth;
    float switchOwn;
    float switchOther;
    float switchBoth;
};

void addRowOfEdges(const Energy& energy, const Plane<Label>& labels, int alpha, Window frame, int d, int y,
                   std::vector<EdgeChoices>& choices, BinaryEnergy& move) {
    const auto [dx, dy] = kDirections[d];
    const int first = frame.left + std::max(-dx, 0);
    const int count = frame.right - std::max(dx, 0) - first;
    const Label* own = labels.row(y) + first;
    const Label* other = labels.row(y + dy) + first + dx;
    const int stride = energy.labels();
    choices.assign(count, {});
    for (const PairTerm& term : energy.terms) {
        const float* weights = term.weights[d].row(y) + first;
        const float* table = term.tables[d].data();
        const float* fromAlpha = table + alpha * stride;
        for (int x = 0; x < count; ++x) {
            const float* fromOwn = table + own[x] * stride;
            choices[x].keepBoth += weights[x] * fromOwn[other[x]];
            choices[x].switchOwn += weights[x] * fromAlpha[other[x]];
            choices[x].switchOther += weights[x] * fromOwn[alpha];
            choices[x].switchBoth += weights[x] * fromAlpha[alpha];
        }
    }
    float* weights = move.weights[d].row(y - frame.top) + first - frame.left;
    for (int x = 0; x < count; ++x) {
        const auto [keepBoth, switchOwn, switchOther, switchBoth] = choices[x];
        const bool free = (own[x] != alpha) & (other[x] != alpha);
        weights[x] = free ? (switchOwn + switchOther - keepBoth - switchBoth) / 2 : 0;
    }
    float* ownBias = move.bias.row(y - frame.top) + first - frame.left;
    float* otherBias = move.bias.row(y - frame.top + dy) + first - frame.left + dx;
    for (int x = 0; x < count; ++x) ownBias[x] += choices[x].keepBoth - choices[x].switchOwn + weights[x];
    for (int x = 0; x < count; ++x) otherBias[x] += choices[x].keepBoth - choices[x].switchOther + weights[x];
    // Dropping a negative weight overcharges the mixed choices, which keeps the move safe.
    for (int x = 0; x < count; ++x) weights[x] = std::max(weights[x], 0.0F);
}

/// Over `frame`, the choice between keeping a pixel's label (0) and switching it to alpha (1).
BinaryEnergy moveEnergy(const Energy& energy, const Plane<Label>& labels, int alpha, Window frame) {
    BinaryEnergy move{{frame.right - frame.left, frame.bottom - frame.top}, {}};
    move.weights.assign(energy.directions(), move.bias);
    std::vector<EdgeChoices> choices;
    for (int y = frame.top; y < frame.bottom; ++y) {
        float* bias = move.bias.row(y - frame.top);
        const size_t start = static_cast<size_t>(y) * labels.width() + frame.left;
        for (int x = 0; x < move.width(); ++x)
            bias[x] += energy.unary[labels[start + x]][start + x] - energy.unary[alpha][start + x];
        for (int d = 0; d < energy.directions(); ++d) {
            if (y + kDirections[d].dy < frame.bottom)
                addRowOfEdges(energy, labels, alpha, frame, d, y, choices, move);
        }
    }
    return move;
}

}  // namespace

void ExpansionMove::plan(const Energy& energy, const Plane<Label>& labels, int alpha, Window window) {
    const Window frame = window.grown(1) & wholeGrid(energy);
    BinaryEnergy move = moveEnergy(energy, labels, alpha, frame);
    for (int y = frame.top; y < frame.bottom; ++y) {
        float* bias = move.bias.row(y - frame.top);
        const bool inside = y >= window.top && y < window.bottom;
        std::fill(bias, bias + (inside ? window.left - frame.left : move.width()), kPinned);
        std::fill(bias + window.right - frame.left, bias + move.width(), kPinned);
    }
    cut_.forget();
    const Plane<uint8_t> chosen = cut_.solve(move);
    alpha_ = static_cast<Label>(alpha);
    switches_.clear();
    for (auto at = chosen.begin(); (at = std::find(at, chosen.end(), 1)) != chosen.end(); ++at) {
        const auto [y, x] = std::div(at - chosen.begin(), static_cast<ptrdiff_t>(chosen.width()));
        switches_.push_back({frame.left + static_cast<int>(x), frame.top + static_cast<int>(y), 0});
    }
}

Window ExpansionMove::apply(const Energy& energy, Plane<Label>& labels) {
    double change = 0;
    double magnitude = 0;
    const auto count = [&](const Switch& at, double sign) {
        const auto add = [&](double cost) {
            change += sign * cost;
            magnitude += std::abs(cost);
        };
        add(energy.unary[labels(at.x, at.y)](at.x, at.y));
        forEachEdgeAt(energy, labels, at.x, at.y, [&](size_t pixel, int d, int own, int other) {
            add(energy.pairCost(pixel, d, own, other));
        });
    };
    Window changed;
    for (Switch& at : switches_) {
        count(at, -1);
        at.before = std::exchange(labels(at.x, at.y), alpha_);
        count(at, 1);
        changed = changed | Window{at.x, at.y, at.x + 1, at.y + 1};
    }
    if (change < -kRounding * magnitude) return changed;
    for (const Switch& at : switches_) labels(at.x, at.y) = at.before;
    return {};
}

}  // namespace tapcut
