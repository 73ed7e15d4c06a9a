// Seeded energies. Unary costs lie in [0, 2), and weights in [0, strongest).
#pragma once

#include "core/infer/energy.h"

namespace tapcut::test {

enum class Tables {
    Potts,
    TruncatedLinear,
    Arbitrary,  ///< Two terms, no symmetry, another table per direction, and some negative weights.
};

BinaryEnergy randomBinaryEnergy(int width, int height, int directions, float strongest, unsigned seed);
Energy randomEnergy(int width, int height, int directions, int labels, Tables tables, float strongest,
                    unsigned seed);

}  // namespace tapcut::test
