#include <hwy/targets.h>

#include "core/base/parallel.h"
#include "core/infer/grid_cut.h"
#include "core/infer/solve.h"
#include "core/infer/sweep/cpu_sweeper.h"
#include "core/infer/sweep/scalar_updates.h"
#include "tests/support/literal.h"
#include "tests/support/random_energy.h"
#include "tests/support/suite.h"
#include "tests/support/sweeper_checks.h"

using namespace tapcut;
using namespace tapcut::test;

class MarginalsTest : public QObject {
    Q_OBJECT

    static double errorOfMethod(const Energy& energy, Method method, const Distributions& exact) {
        return largestError(solve(energy, {.method = method, .tolerance = 1e-6F}, true).probability, exact);
    }

    static double distance(const Plane<float>& a, const Plane<float>& b) {
        double largest = 0;
        for (size_t i = 0; i < a.size(); ++i) largest = std::max<double>(largest, std::abs(a[i] - b[i]));
        return largest;
    }

private slots:
    void cleanup() { hwy::SetSupportedTargetsForTest(0); }

    void approximationsKeepTheirBounds() {
        using namespace sweep::scalar;
        for (int step = -20000; step <= 20000; ++step) {
            const double x = static_cast<float>(step) / 1000;
            TAPCUT_BELOW(std::abs(fastTanh(static_cast<float>(x)) - std::tanh(x)), 4e-6);
            const double negative = static_cast<float>(-3 * std::abs(x));
            TAPCUT_BELOW(std::abs(fastExp(static_cast<float>(negative)) / std::exp(negative) - 1),
                         3e-7 - 1e-7 * negative);
            const double positive = static_cast<float>(std::exp(3 * x));
            TAPCUT_BELOW(std::abs(fastLog(static_cast<float>(positive)) - std::log(positive)),
                         3e-7 * (1 + std::abs(3 * x)));
        }
    }

    void everyTargetMatchesTheLiteralEquations() {
        for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
            hwy::SetSupportedTargetsForTest(target);
            hwy::GetChosenTarget().DeInit();
            QCOMPARE(sweep::simdTargetName(), hwy::TargetName(target));
            for (const Check& check : checkSweeper([] { return std::make_unique<sweep::CpuSweeper>(); })) {
                QVERIFY2(check.passed(), qPrintable(QString("%1 on %2: %3")
                                                        .arg(check.name.c_str(), hwy::TargetName(target))
                                                        .arg(check.error)));
            }
        }
    }

    void higherOrdersAreCloserAtWeakCoupling() {
        for (unsigned seed = 0; seed < 6; ++seed) {
            const Energy energy = toEnergy(randomBinaryEnergy(4, 3, seed % 2 == 0 ? 2 : 4, 0.15F, seed));
            const Distributions exact = exactMarginals(energy);
            TAPCUT_BELOW(errorOfMethod(energy, Method::Tap2, exact),
                         errorOfMethod(energy, Method::MeanField, exact) / 2);
            TAPCUT_BELOW(errorOfMethod(energy, Method::Tap3, exact),
                         errorOfMethod(energy, Method::Tap2, exact) / 2);
        }
    }

    void manyLabelTapBeatsMeanField() {
        for (const Tables tables : {Tables::Potts, Tables::TruncatedLinear, Tables::Arbitrary}) {
            const Energy energy = randomEnergy(4, 2, 4, 4, tables, 0.15F, 7);
            const Distributions exact = exactMarginals(energy);
            TAPCUT_BELOW(errorOfMethod(energy, Method::Tap2, exact),
                         errorOfMethod(energy, Method::MeanField, exact) / 2);
        }
    }

    void manyLabelTapIsBinaryTapForTwoLabels() {
        const BinaryEnergy energy = randomBinaryEnergy(19, 13, 4, 0.4F, 3);
        const SolverOptions options{.method = Method::Tap2, .tolerance = 1e-6F};
        TAPCUT_BELOW(distance(MarginalSolver().solve(energy, options).probability[0],
                              MarginalSolver().solve(toEnergy(energy), options).probability[1]),
                     2e-5);
    }

    void beliefPropagationIsExactOnChains() {
        for (const int labels : {2, 4}) {
            for (const Tables tables : {Tables::Potts, Tables::TruncatedLinear, Tables::Arbitrary}) {
                for (const Energy& chain : {randomEnergy(7, 1, 4, labels, tables, 3, 1),
                                            randomEnergy(1, 7, 2, labels, tables, 3, 2)}) {
                    TAPCUT_BELOW(errorOfMethod(chain, Method::BeliefPropagation, exactMarginals(chain)),
                                 2e-5);
                }
            }
        }
    }

    void beliefPropagationSurvivesExtremeCosts() {
        for (const int labels : {2, 4}) {
            const Energy chain = randomEnergy(6, 1, 2, labels, Tables::TruncatedLinear, 1, 4);
            const Solution cold =
                solve(chain, {.method = Method::BeliefPropagation, .temperature = 0.01F}, true);
            TAPCUT_BELOW(largestError(cold.probability, exactMarginals(chain, 0.01)), 1e-2);
        }
    }

    void resultsDoNotDependOnThreads() {
        for (const int labels : {2, 3}) {
            const Energy energy = randomEnergy(300, 130, 4, labels, Tables::Potts, 0.6F, 1);
            for (const Method method : {Method::Tap2, Method::BeliefPropagation, Method::Gibbs}) {
                const SolverOptions options{
                    .method = method, .iterations = 25, .tolerance = 1e-2F, .seed = 5};
                const Solution threaded = solve(energy, options, true);
                const ThreadLimit limit(1);
                QVERIFY(solve(energy, options, true).probability == threaded.probability);
            }
        }
    }

    void seedsGiveDifferentChains() {
        const Energy energy = randomEnergy(9, 9, 4, 2, Tables::Potts, 0.6F, 1);
        QVERIFY(solve(energy, {.method = Method::Gibbs, .iterations = 20, .seed = 1}, true).probability !=
                solve(energy, {.method = Method::Gibbs, .iterations = 20, .seed = 2}, true).probability);
    }

    void settledRegionsAreLeftAlone() {
        BinaryEnergy energy = randomBinaryEnergy(400, 100, 4, 0.2F, 1);
        MarginalSolver solver;
        const SolverOptions options{.method = Method::Tap3, .tolerance = 1e-3F};
        const Plane<float> before = solver.solve(energy, options).probability[0];
        QCOMPARE(solver.solve(energy, options).summary.iterations, 0);
        energy.bias(5, 5) = 20;
        const Plane<float> after = solver.solve(energy, options).probability[0];
        TAPCUT_BELOW(0.99, after(5, 5));
        QCOMPARE(after(399, 99), before(399, 99));
    }

    void automaticMethodIsSteadyWhereTheSeriesFails() {
        BinaryEnergy energy = randomBinaryEnergy(90, 60, 4, 50, 1);
        for (size_t i = 0; i < energy.bias.size(); ++i) energy.bias[i] += i % 90 < 45 ? 3 : -3;
        const Plane<uint8_t> cut = GridCut().solve(energy);
        for (const float temperature : {40.0F, 10.0F, 1.0F}) {
            const Solution solution =
                solve(toEnergy(energy), {.temperature = temperature, .tolerance = 1e-3F}, true);
            QVERIFY(solution.summary.stop == Stop::Converged);
            int disagreements = 0;
            for (size_t i = 0; i < cut.size(); ++i)
                disagreements += (solution.probability[1][i] > 0.5F) != (cut[i] != 0) ? 1 : 0;
            TAPCUT_BELOW(disagreements, 0.05 * 90 * 60);
        }
    }

    void cancellationIsAResult() {
        const std::atomic<bool> flag = true;
        for (const Method method : {Method::Cut, Method::MeanField, Method::Gibbs}) {
            const Energy energy = randomEnergy(9, 9, 4, 3, Tables::Potts, 1, 1);
            QVERIFY(solve(energy, {.method = method, .cancel = Cancel(flag)}, false).summary.stop ==
                    Stop::Cancelled);
        }
    }

    void impossibleRequestsAreRefused() {
        TAPCUT_CONTAINS(errorOf([] { requireSolvable(Method::Tap3, 4, 4, 3, 2); }), "two labels only");
        TAPCUT_CONTAINS(errorOf([] { requireSolvable(Method::BeliefPropagation, 20000, 20000, 4000, 4); }),
                        "GB of memory");
    }
};

TAPCUT_SUITE(MarginalsTest)
#include "marginals_test.moc"
