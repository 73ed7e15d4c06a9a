#include "bench/plain_loops.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

namespace tapcut::bench {
namespace {

/// Fields and couplings with a border of zeros, so that the loops need no tests and can be vectorised.
struct Spins {
    Spins(const BinaryEnergy& energy, float temperature)
        : width(energy.width()), height(energy.height()), field(zeros()) {
        for (int d = 0; d < 4; ++d) {
            coupling[d] = zeros();
            step[d] = kDirections[d].dy * (width + 2) + kDirections[d].dx;
        }
        for (int y = 0; y < height; ++y) {
            for (int x = 0; x < width; ++x) {
                field[at(x, y)] = energy.bias(x, y) / (2 * temperature);
                for (int d = 0; d < 4; ++d) {
                    if (energy.bias.contains(x + kDirections[d].dx, y + kDirections[d].dy))
                        coupling[d][at(x, y)] = energy.weights[d](x, y) / (2 * temperature);
                }
            }
        }
    }

    std::vector<float> zeros() const {
        return std::vector<float>(static_cast<size_t>(width + 2) * (height + 2));
    }
    int at(int x, int y) const { return (y + 1) * (width + 2) + x + 1; }

    float localField(const float* m, int i) const {
        float sum = field[i];
        for (int d = 0; d < 4; ++d)
            sum += coupling[d][i] * m[i + step[d]] + coupling[d][i - step[d]] * m[i - step[d]];
        return sum;
    }

    template <class Visit>
    void forEach(Visit visit) const {
        for (int y = 0; y < height; ++y) {
#pragma GCC ivdep
            for (int i = at(0, y), end = at(width, y); i < end; ++i) visit(i);
        }
    }

    Plane<float> probability(const std::vector<float>& m) const {
        Plane<float> result(width, height);
        for (int y = 0; y < height; ++y) {
            for (int x = 0; x < width; ++x) result(x, y) = (1 + m[at(x, y)]) / 2;
        }
        return result;
    }

    int width;
    int height;
    std::vector<float> field;
    std::array<std::vector<float>, 4> coupling;
    std::array<int, 4> step{};
};

Plane<float> meanField(const BinaryEnergy& energy, float temperature, int sweeps) {
    const Spins spins(energy, temperature);
    std::vector<float> m = spins.zeros();
    std::vector<float> next = m;
    spins.forEach([&](int i) { m[i] = std::tanh(spins.field[i]); });
    for (int sweep = 0; sweep < sweeps; ++sweep) {
        spins.forEach([&](int i) { next[i] = std::tanh(spins.localField(m.data(), i)); });
        m.swap(next);
    }
    return spins.probability(m);
}

Plane<float> beliefPropagation(const BinaryEnergy& energy, float temperature, int sweeps) {
    const Spins spins(energy, temperature);
    std::vector<float> m = spins.zeros();
    std::vector<std::vector<float>> inbox(8, m);
    std::vector<std::vector<float>> next = inbox;
    std::array<std::vector<float>, 4> slope = spins.coupling;
    for (std::vector<float>& plane : slope)
        std::ranges::transform(plane, plane.begin(), [](float j) { return std::tanh(j); });
    for (int sweep = 0; sweep < sweeps; ++sweep) {
        spins.forEach([&](int i) {
            float total = spins.field[i];
            for (int n = 0; n < 8; ++n) total += inbox[n][i];
            m[i] = std::tanh(total);
            for (int d = 0; d < 4; ++d) {
                next[4 + d][i + spins.step[d]] = std::atanh(slope[d][i] * std::tanh(total - inbox[d][i]));
                next[d][i - spins.step[d]] =
                    std::atanh(slope[d][i - spins.step[d]] * std::tanh(total - inbox[4 + d][i]));
            }
        });
        inbox.swap(next);
    }
    return spins.probability(m);
}

Plane<float> gibbs(const BinaryEnergy& energy, float temperature, int sweeps) {
    const Spins spins(energy, temperature);
    std::vector<float> state = spins.zeros();
    std::vector<float> mean = state;
    std::mt19937 random(1);
    std::uniform_real_distribution<float> uniform(-1, 1);
    for (int sweep = 0; sweep < sweeps; ++sweep) {
        spins.forEach([&](int i) {
            const float conditional = std::tanh(spins.localField(state.data(), i));
            state[i] = uniform(random) < conditional ? 1 : -1;
            mean[i] += conditional / static_cast<float>(sweeps);
        });
    }
    return spins.probability(mean);
}

Plane<float> labelMeanField(const Energy& energy, float temperature, int sweeps) {
    const size_t labels = energy.labels();
    const PairTerm& term = energy.terms[0];
    const size_t pixels = energy.unary[0].size();
    std::vector<float> unary(pixels * labels);
    for (size_t index = 0; index < unary.size(); ++index)
        unary[index] = energy.unary[index % labels][index / labels];
    std::vector<float> p(unary.size(), 1 / static_cast<float>(labels));
    std::vector<float> cost(labels);
    const auto addNeighbour = [&](size_t j, float weight, const std::vector<float>& table) {
        for (size_t a = 0; a < labels; ++a) {
            float expected = 0;
            for (size_t b = 0; b < labels; ++b) expected += table[a * labels + b] * p[j * labels + b];
            cost[a] += weight * expected;
        }
    };
    for (int sweep = 0; sweep < sweeps; ++sweep) {
        for (size_t i = 0; i < pixels; ++i) {
            const auto [y, x] = std::div(static_cast<int>(i), energy.width());
            std::copy_n(&unary[i * labels], labels, cost.begin());
            for (int d = 0; d < energy.directions(); ++d) {
                const auto [dx, dy] = kDirections[d];
                const int step = dy * energy.width() + dx;
                if (energy.unary[0].contains(x + dx, y + dy))
                    addNeighbour(i + step, term.weights[d][i], term.tables[d]);
                if (energy.unary[0].contains(x - dx, y - dy))
                    addNeighbour(i - step, term.weights[d][i - step], term.tables[d]);
            }
            const float lowest = std::ranges::min(cost);
            float sum = 0;
            // The floor keeps denormal numbers, which would slow the loop unfairly, out of the products.
            for (float& value : cost)
                sum += value = std::exp(std::max((lowest - value) / temperature, -60.0F));
            for (size_t a = 0; a < labels; ++a) p[i * labels + a] = cost[a] / sum;
        }
    }
    Plane<float> result(energy.width(), energy.height());
    for (size_t i = 0; i < pixels; ++i) result[i] = p[i * labels + 1];
    return result;
}

}  // namespace

Loops PLAIN_LOOPS() {
    return {meanField, beliefPropagation, gibbs, labelMeanField};
}

}  // namespace tapcut::bench
