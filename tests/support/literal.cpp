#include "tests/support/literal.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace tapcut::test {
namespace {

using Table = std::vector<std::vector<double>>;  // Own label, then the neighbour's.
using Neighbourhoods = std::vector<std::map<int, Table>>;

Neighbourhoods neighbourhoods(const Energy& energy) {
    const int labels = energy.labels();
    const int steps[4][2] = {{1, 0}, {0, 1}, {1, 1}, {-1, 1}};
    Neighbourhoods result(energy.unary[0].size());
    for (int i = 0; i < static_cast<int>(result.size()); ++i) {
        for (int d = 0; d < energy.directions(); ++d) {
            const int x = i % energy.width() + steps[d][0];
            const int y = i / energy.width() + steps[d][1];
            if (!energy.unary[0].contains(x, y)) continue;
            const int j = y * energy.width() + x;
            Table& forward = result[i][j] = Table(labels, std::vector<double>(labels));
            Table& backward = result[j][i] = forward;
            for (const PairTerm& term : energy.terms) {
                for (int pair = 0; pair < labels * labels; ++pair) {
                    const double cost = double{term.weights[d][i]} * term.tables[d][pair];
                    forward[pair / labels][pair % labels] += cost;
                    backward[pair % labels][pair / labels] += cost;
                }
            }
        }
    }
    return result;
}

std::vector<double> normalised(std::vector<double> weights) {
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights) weight /= sum;
    return weights;
}

std::vector<double> unaryWeights(const Energy& energy, int pixel) {
    std::vector<double> weights;
    for (const Plane<float>& cost : energy.unary) weights.push_back(std::exp(-double{cost[pixel]}));
    return weights;
}

void forEachInColourOrder(const Energy& energy, int sweeps, const std::function<void(int)>& update) {
    for (int phase = 0; phase < 4 * sweeps; ++phase) {
        for (int y = phase / 2 % 2; y < energy.height(); y += 2) {
            for (int x = phase % 2; x < energy.width(); x += 2) update(y * energy.width() + x);
        }
    }
}

double costOf(const Energy& energy, const Neighbourhoods& edges, const Plane<Label>& labels) {
    double total = energy.offset;
    for (size_t i = 0; i < labels.size(); ++i) {
        total += energy.unary[labels[i]][i];
        for (const auto& [j, cost] : edges[i]) total += cost[labels[i]][labels[j]] / 2;
    }
    return total;
}

}  // namespace

Distributions literalSpins(const BinaryEnergy& energy, int order, int sweeps) {
    const Neighbourhoods edges = neighbourhoods(toEnergy(energy));
    const auto coupling = [&](size_t i, int j) {
        return edges[i].count(j) != 0 ? edges[i].at(j)[0][1] / 2 : 0;
    };
    const double step = std::vector<double>{0.9, 0.7, 0.5}[order - 1];
    std::vector<double> m;
    for (const double bias : energy.bias) m.push_back(std::tanh(bias / 2));
    for (int sweep = 0; sweep < sweeps; ++sweep) {
        std::vector<double> next = m;
        for (size_t i = 0; i < m.size(); ++i) {
            double field = energy.bias[i] / 2.0;
            for (const auto& [j, table] : edges[i]) {
                const double jij = coupling(i, j);
                const double vj = 1 - m[j] * m[j];
                field += jij * m[j];
                if (order >= 2) field -= m[i] * jij * jij * vj;
                if (order < 3) continue;
                field += 2.0 / 3 * (1 - 3 * m[i] * m[i]) * jij * jij * jij * m[j] * vj;
                for (const auto& [k, other] : edges[i]) {
                    if (j < k)
                        field -= 2 * m[i] * jij * coupling(j, k) * coupling(i, k) * vj * (1 - m[k] * m[k]);
                }
            }
            next[i] += step * (std::tanh(field) - m[i]);
        }
        m = next;
    }
    Distributions result;
    for (const double value : m) result.push_back({(1 - value) / 2, (1 + value) / 2});
    return result;
}

Distributions literalLabels(const Energy& energy, int order, int sweeps) {
    const Neighbourhoods edges = neighbourhoods(energy);
    const int labels = energy.labels();
    Distributions p;
    for (int i = 0; i < static_cast<int>(edges.size()); ++i) p.push_back(normalised(unaryWeights(energy, i)));
    forEachInColourOrder(energy, sweeps, [&](int i) {
        std::vector<double> weights = unaryWeights(energy, i);
        for (const auto& [j, cost] : edges[i]) {
            std::vector<double> centre(labels);
            for (int pair = 0; pair < labels * labels; ++pair) {
                centre[pair % labels] += p[i][pair / labels] * cost[pair / labels][pair % labels];
            }
            for (int a = 0; a < labels; ++a) {
                double expected = 0;
                double mean = 0;
                double square = 0;
                for (int b = 0; b < labels; ++b) {
                    expected += p[j][b] * cost[a][b];
                    mean += p[j][b] * (cost[a][b] - centre[b]);
                    square += p[j][b] * std::pow(cost[a][b] - centre[b], 2);
                }
                weights[a] *= std::exp(-expected + (order == 2 ? (square - mean * mean) / 2 : 0));
            }
        }
        weights = normalised(weights);
        for (int a = 0; a < labels; ++a) p[i][a] += (order == 2 ? 0.7 : 1) * (weights[a] - p[i][a]);
    });
    return p;
}

Distributions literalBeliefs(const Energy& energy, int sweeps) {
    const Neighbourhoods edges = neighbourhoods(energy);
    const int labels = energy.labels();
    std::vector<std::map<int, std::vector<double>>> inbox(edges.size());
    Distributions beliefs(edges.size());
    const auto productWithout = [&](int i, int left) {
        std::vector<double> product = unaryWeights(energy, i);
        for (const auto& [sender, message] : inbox[i]) {
            for (int a = 0; sender != left && a < labels; ++a) product[a] *= message[a];
        }
        return product;
    };
    forEachInColourOrder(energy, sweeps, [&](int i) {
        beliefs[i] = normalised(productWithout(i, -1));
        for (const auto& [j, cost] : edges[i]) {
            const std::vector<double> cavity = productWithout(i, j);
            std::vector<double> message(labels);
            for (int a = 0; a < labels; ++a) {
                for (int b = 0; b < labels; ++b) message[b] += cavity[a] * std::exp(-cost[a][b]);
            }
            inbox[j][i] = normalised(message);
        }
    });
    return beliefs;
}

void forEachLabelling(int width, int height, int labels,
                      const std::function<void(const Plane<Label>&)>& visit) {
    Plane<Label> labelling(width, height);
    for (size_t digit = 0; digit < labelling.size();) {
        visit(labelling);
        for (digit = 0; digit < labelling.size() && ++labelling[digit] == labels; ++digit)
            labelling[digit] = 0;
    }
}

double literalEnergy(const Energy& energy, const Plane<Label>& labels) {
    return costOf(energy, neighbourhoods(energy), labels);
}

Distributions exactMarginals(const Energy& energy, double temperature) {
    const Neighbourhoods edges = neighbourhoods(energy);
    Distributions result(edges.size(), std::vector<double>(energy.labels()));
    forEachLabelling(energy.width(), energy.height(), energy.labels(), [&](const Plane<Label>& labels) {
        const double weight = std::exp(-costOf(energy, edges, labels) / temperature);
        for (size_t i = 0; i < labels.size(); ++i) result[i][labels[i]] += weight;
    });
    std::transform(result.begin(), result.end(), result.begin(), normalised);
    return result;
}

double largestError(const std::vector<Plane<float>>& actual, const Distributions& expected) {
    double largest = 0;
    for (size_t label = 0; label < actual.size(); ++label) {
        for (size_t i = 0; i < expected.size(); ++i) {
            const double error = std::abs(actual[label][i] - expected[i][actual.size() == 1 ? 1 : label]);
            largest = std::isnan(error) ? HUGE_VAL : std::max(largest, error);
        }
    }
    return largest;
}

}  // namespace tapcut::test
