#pragma once

#include <string>

#include "core/infer/sweep/sweeper.h"

namespace tapcut::sweep {

/// Sweeps on the widest SIMD that the processor has, on all threads, and skips the tiles that have settled.
/// The result does not depend on the number of threads.
class CpuSweeper final : public Sweeper {
public:
    bool supports(const Plan& /*plan*/) const override { return true; }
    Summary run(Grid& grid, const Run& run) override;
};

/// The instruction set in use, such as "AVX2".
std::string simdTargetName();

}  // namespace tapcut::sweep
