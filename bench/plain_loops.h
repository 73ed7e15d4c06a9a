// The solvers' equations as straightforward scalar loops. Each returns the marginal of label 1.
#pragma once

#include "core/infer/energy.h"

namespace tapcut::bench {

struct Loops {
    Plane<float> (*meanField)(const BinaryEnergy&, float temperature, int sweeps);
    Plane<float> (*beliefPropagation)(const BinaryEnergy&, float temperature, int sweeps);
    Plane<float> (*gibbs)(const BinaryEnergy&, float temperature, int sweeps);
    Plane<float> (*labelMeanField)(const Energy&, float temperature, int sweeps);
};

Loops plainLoops();
Loops nativeLoops();

}  // namespace tapcut::bench
