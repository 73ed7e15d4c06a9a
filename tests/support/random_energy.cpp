#include "tests/support/random_energy.h"

#include <random>

namespace tapcut::test {
namespace {

std::vector<Plane<float>> randomPlanes(int count, int width, int height, float low, float high,
                                       std::mt19937& random) {
    std::vector<Plane<float>> planes(count, {width, height});
    std::uniform_real_distribution<float> value(low, high);
    for (Plane<float>& plane : planes) {
        for (float& cell : plane) cell = value(random);
    }
    return planes;
}

}  // namespace

BinaryEnergy randomBinaryEnergy(int width, int height, int directions, float strongest, unsigned seed) {
    std::mt19937 random(seed);
    return {randomPlanes(1, width, height, -2, 2, random)[0],
            randomPlanes(directions, width, height, 0, strongest, random)};
}

Energy randomEnergy(int width, int height, int directions, int labels, Tables tables, float strongest,
                    unsigned seed) {
    std::mt19937 random(seed);
    Energy energy;
    energy.unary = randomPlanes(labels, width, height, 0, 2, random);
    if (tables != Tables::Arbitrary) {
        energy.terms.push_back({randomPlanes(directions, width, height, 0, strongest, random),
                                {static_cast<size_t>(directions),
                                 truncatedLinearTable(labels, tables == Tables::Potts ? 1 : 2)}});
        return energy;
    }
    for (const float weakest : {0.0F, -strongest}) {
        PairTerm& term = energy.terms.emplace_back();
        term.weights = randomPlanes(directions, width, height, weakest, strongest, random);
        for (const Plane<float>& table : randomPlanes(directions, labels, labels, 0, 1, random)) {
            term.tables.emplace_back(table.begin(), table.end());
        }
    }
    return energy;
}

}  // namespace tapcut::test
