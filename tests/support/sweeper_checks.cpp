#include "tests/support/sweeper_checks.h"

#include "core/base/error.h"
#include "tests/support/literal.h"
#include "tests/support/random_energy.h"

namespace tapcut::test {
namespace {

constexpr double kRounding = 5e-5;
constexpr double kSamplingError = 0.02;

int orderOf(Method method) {
    return static_cast<int>(method) - static_cast<int>(Method::MeanField) + 1;
}

Distributions literal(const BinaryEnergy& energy, Method method, int sweeps) {
    if (method == Method::Gibbs) return exactMarginals(toEnergy(energy));
    if (method == Method::BeliefPropagation) return literalBeliefs(toEnergy(energy), sweeps);
    return literalSpins(energy, orderOf(method), sweeps);
}

Distributions literal(const Energy& energy, Method method, int sweeps) {
    if (method == Method::Gibbs) return exactMarginals(energy);
    if (method == Method::BeliefPropagation) return literalBeliefs(energy, sweeps);
    return literalLabels(energy, orderOf(method), sweeps);
}

Plane<float>& firstUnary(BinaryEnergy& energy) {
    return energy.bias;
}

Plane<float>& firstUnary(Energy& energy) {
    return energy.unary[0];
}

class Checker {
public:
    explicit Checker(const MakeSweeper& makeSweeper) : sweeper_(makeSweeper()) {}

    /// Runs of these lengths, one after the other, must equal one literal run.
    template <class AnyEnergy>
    void trajectory(const AnyEnergy& energy, Method method, const std::vector<int>& runs) {
        grid_.forget();
        grid_.load(energy, method, 1);
        if (!sweeper_->supports(grid_.plan())) return;
        int total = 0;
        for (const int sweeps : runs) total += sweeper_->run(grid_, {sweeps, 0, 1, total, {}}).iterations;
        record(text(total, " sweeps"), literal(energy, method, total),
               method == Method::Gibbs ? kSamplingError : kRounding);
    }

    /// After a local edit, a warm solve must reach the new fixed point.
    template <class AnyEnergy>
    void warmStart(AnyEnergy energy, Method method) {
        grid_.forget();
        for (const float edit : {0.0F, 3.0F}) {
            firstUnary(energy)(63, 15) += edit;
            grid_.load(energy, method, 1);
            if (!sweeper_->supports(grid_.plan())) return;
            if (sweeper_->run(grid_, {500, 2e-6F, 0, 0, {}}).stop != Stop::Converged) {
                checks.push_back({text(nameOf(method).option, " converges"), 1, 0});
            }
        }
        record("warm start", literal(energy, method, 30), kRounding);
    }

    std::vector<Check> checks;

private:
    void record(const std::string& what, const Distributions& expected, double limit) {
        const sweep::Plan& plan = grid_.plan();
        std::vector<Plane<float>> actual(plan.values());
        for (int label = 0; label < plan.values(); ++label) actual[label] = grid_.probability(label);
        checks.push_back({text(nameOf(plan.method).option, ", ", plan.layout.width, "x", plan.layout.height,
                               ", ", 2 * plan.directions, "-grid, ", plan.labels, " labels, band ",
                               plan.band.radius, ", ", what),
                          largestError(actual, expected), limit});
    }

    // One grid and one sweeper serve every case, so that stale memory would show.
    sweep::Grid grid_;
    std::unique_ptr<sweep::Sweeper> sweeper_;
};

}  // namespace

std::vector<Check> checkSweeper(const MakeSweeper& makeSweeper) {
    Checker checker(makeSweeper);
    unsigned seed = 0;
    for (const int directions : {2, 4}) {
        for (const Method method :
             {Method::MeanField, Method::Tap2, Method::Tap3, Method::BeliefPropagation}) {
            for (const Offset size : {Offset{1, 1}, {1, 9}, {17, 1}, {16, 8}, {115, 27}}) {
                checker.trajectory(randomBinaryEnergy(size.dx, size.dy, directions, 0.6F, ++seed), method,
                                   {1, 8});
                if (method == Method::Tap3) continue;
                for (const Tables tables : {Tables::Potts, Tables::TruncatedLinear, Tables::Arbitrary}) {
                    checker.trajectory(randomEnergy(std::min(size.dx, 67), std::min(size.dy, 11), directions,
                                                    5, tables, 0.6F, ++seed),
                                       method, {1, 2});
                }
            }
            checker.warmStart(randomBinaryEnergy(70, 26, directions, 0.2F, ++seed), method);
            if (method == Method::Tap3) continue;
            checker.warmStart(randomEnergy(70, 26, directions, 3, Tables::Potts, 0.2F, ++seed), method);
        }
        checker.trajectory(randomBinaryEnergy(5, 3, directions, 0.8F, ++seed), Method::Gibbs, {20, 4000});
        checker.trajectory(randomEnergy(3, 3, directions, 3, Tables::Arbitrary, 0.8F, ++seed), Method::Gibbs,
                           {20, 4000});
    }
    return checker.checks;
}

}  // namespace tapcut::test
