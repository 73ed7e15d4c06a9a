#include <random>

#include "core/base/parallel.h"
#include "core/infer/expansion.h"
#include "core/infer/grid_cut.h"
#include "core/infer/solve.h"
#include "tests/support/literal.h"
#include "tests/support/random_energy.h"
#include "tests/support/suite.h"

#include <maxflow.h>

using namespace tapcut;
using namespace tapcut::test;

class CutTest : public QObject {
    Q_OBJECT

    static double bruteForceMinimum(const Energy& energy) {
        double lowest = HUGE_VAL;
        forEachLabelling(energy.width(), energy.height(), energy.labels(), [&](const Plane<Label>& labels) {
            lowest = std::min(lowest, evaluate(energy, labels));
        });
        return lowest;
    }

    /// The textbook construction over every pixel, with no flow reused.
    static double wholeGraphMinimum(const BinaryEnergy& energy) {
        const auto pixels = static_cast<int>(energy.bias.size());
        maxflow::Graph<double, double, double> graph(pixels, 4 * pixels);
        graph.add_node(pixels);
        for (int i = 0; i < pixels; ++i)
            graph.add_tweights(i, std::max(energy.bias[i], 0.0F), std::max(-energy.bias[i], 0.0F));
        for (int d = 0; d < energy.directions(); ++d) {
            forEachEdge(energy.width(), energy.height(), d, [&](size_t i, size_t j) {
                graph.add_edge(static_cast<int>(i), static_cast<int>(j), energy.weights[d][i],
                               energy.weights[d][i]);
            });
        }
        return graph.maxflow();
    }

    /// Broad regions of one sign, so that the graph starts small and has to grow.
    static BinaryEnergy blobs(int width, int height, int directions, unsigned seed) {
        BinaryEnergy energy = randomBinaryEnergy(width, height, directions, 3, seed);
        const auto phase = static_cast<float>(seed);
        for (int y = 0; y < height; ++y) {
            for (int x = 0; x < width; ++x) {
                energy.bias(x, y) = 0.3F * (std::sin(static_cast<float>(x) / 11 + phase) +
                                            std::cos(static_cast<float>(y) / 7 * std::sin(phase)));
            }
        }
        return energy;
    }

private slots:
    void energyMatchesItsDefinition() {
        const Energy energy = randomEnergy(3, 2, 4, 3, Tables::Arbitrary, 1, 1);
        forEachLabelling(3, 2, 3, [&](const Plane<Label>& labels) {
            TAPCUT_BELOW(std::abs(evaluate(energy, labels) - literalEnergy(energy, labels)), 1e-5);
        });
    }

    void matchesBruteForce() {
        for (unsigned seed = 0; seed < 60; ++seed) {
            const int width = 1 + static_cast<int>(seed % 6);
            const Energy energy =
                toEnergy(randomBinaryEnergy(width, 12 / width, seed % 5 < 2 ? 2 : 4, 1.5F, seed));
            TAPCUT_BELOW(evaluate(energy, solve(energy, {}, false).labels) - bruteForceMinimum(energy), 1e-5);
        }
    }

    void foldsAnyTwoLabelTable() {
        const Energy energy = randomEnergy(3, 3, 4, 2, Tables::Arbitrary, 1, 2);
        const Solution folded = solve(energy, {.method = Method::Gibbs, .iterations = 20000}, true);
        TAPCUT_BELOW(largestError(folded.probability, exactMarginals(energy)), 0.01);
    }

    void reusedFlowStaysExactUnderEdits() {
        for (unsigned seed = 1; seed <= 12; ++seed) {
            BinaryEnergy energy = blobs(83, 61, seed % 2 == 0 ? 2 : 4, seed);
            std::mt19937 random(seed);
            GridCut cut;
            for (int edit = 0; edit < 8; ++edit) {
                const Plane<uint8_t> labels = cut.solve(energy);
                TAPCUT_BELOW(std::abs(evaluate(energy, labels) - wholeGraphMinimum(energy)), 1e-4);
                QVERIFY(labels == GridCut().solve(energy));
                const size_t start = random() % (energy.bias.size() - 30);
                for (size_t i = start; i < start + 30; ++i) energy.bias[i] = edit % 2 == 0 ? 450 : -450;
                for (float& weight : energy.weights[edit % 2])
                    weight *= static_cast<float>(random() % 200) / 100;
            }
        }
    }

    void leavesUniformRegionsOutOfTheGraph() {
        BinaryEnergy energy = randomBinaryEnergy(200, 200, 4, 1, 3);
        for (size_t i = 0; i < energy.bias.size(); ++i) energy.bias[i] = i % 200 < 90 ? 1 : -1;
        GridCut cut;
        TAPCUT_BELOW(std::abs(evaluate(energy, cut.solve(energy)) - wholeGraphMinimum(energy)), 1e-4);
        TAPCUT_BELOW(cut.nodeCount(), 5000);
    }

    void refusesNegativeWeights() {
        BinaryEnergy energy = randomBinaryEnergy(4, 4, 2, 1, 1);
        energy.weights[0](3, 0) = -1;  // Leaves the grid, so it does not count.
        QCOMPARE(errorOf([&] { GridCut().solve(energy); }), "");
        energy.weights[0](1, 1) = -1;
        TAPCUT_CONTAINS(errorOf([&] { GridCut().solve(energy); }), "negative");
    }

    void noExpansionMoveImprovesTheResult() {
        for (unsigned seed = 0; seed < 20; ++seed) {
            const Energy energy =
                randomEnergy(5, 2, seed % 2 == 0 ? 2 : 4, 4,
                             seed % 3 == 0 ? Tables::Potts : Tables::TruncatedLinear, 0.8F, seed);
            const Plane<Label> result = solve(energy, {}, false).labels;
            for (Label alpha = 0; alpha < 4; ++alpha) {
                forEachLabelling(5, 2, 2, [&](const Plane<Label>& switches) {
                    Plane<Label> moved = result;
                    for (size_t i = 0; i < moved.size(); ++i) moved[i] = switches[i] != 0 ? alpha : moved[i];
                    TAPCUT_BELOW(evaluate(energy, result), evaluate(energy, moved) + 1e-5);
                });
            }
        }
    }

    void expansionOverManyTilesEndsWhereNoMoveHelps() {
        for (unsigned seed = 0; seed < 4; ++seed) {
            const Energy energy =
                randomEnergy(130, 110, seed % 2 == 0 ? 2 : 4, 6, Tables::TruncatedLinear, 0.4F, seed);
            const Plane<Label> result = solve(energy, {}, false).labels;
            for (Label alpha = 0; alpha < 6; ++alpha) {
                // Kolmogorov and Zabih's construction, with a directed edge for each pair.
                const auto pixels = static_cast<int>(result.size());
                maxflow::Graph<double, double, double> graph(pixels, 4 * pixels);
                graph.add_node(pixels);
                std::vector<double> switching(pixels);
                for (int i = 0; i < pixels; ++i)
                    switching[i] = energy.unary[alpha][i] - energy.unary[result[i]][i];
                for (int d = 0; d < energy.directions(); ++d) {
                    forEachEdge(130, 110, d, [&](size_t i, size_t j) {
                        const double kept = energy.pairCost(i, d, result[i], result[j]);
                        const double own = energy.pairCost(i, d, alpha, result[j]);
                        switching[i] += own - kept;
                        switching[j] -= own;
                        graph.add_edge(static_cast<int>(i), static_cast<int>(j),
                                       std::max(own + energy.pairCost(i, d, result[i], alpha) - kept, 0.0),
                                       0);
                    });
                }
                for (int i = 0; i < pixels; ++i) graph.add_tweights(i, switching[i], 0);
                TAPCUT_BELOW(-1e-3, graph.maxflow());
            }
            const ThreadLimit alone(1);
            QVERIFY(solve(energy, {}, false).labels == result);
        }
    }

    void expansionLowersNonMetricEnergies() {
        const Energy energy = randomEnergy(12, 9, 4, 4, Tables::Arbitrary, 1, 5);
        TAPCUT_BELOW(evaluate(energy, solve(energy, {}, false).labels),
                     evaluate(energy, cheapestLabels(energy)));
    }
};

TAPCUT_SUITE(CutTest)
#include "cut_test.moc"
