// One set of checks for every Sweeper: each SIMD target, the GPU's kernels on the host, and the GPU itself.
#pragma once

#include <string>

#include "core/infer/sweep/sweeper.h"

namespace tapcut::test {

struct Check {
    std::string name;
    double error;
    double limit;

    bool passed() const { return error < limit; }
};

using MakeSweeper = std::function<std::unique_ptr<sweep::Sweeper>()>;

/// Every method that the sweeper supports, against the oracles, at odd sizes and from warm starts.
std::vector<Check> checkSweeper(const MakeSweeper& makeSweeper);

}  // namespace tapcut::test
