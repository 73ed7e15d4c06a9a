// Alpha-expansion (Boykov, Veksler and Zabih, 2001).
#pragma once

#include "core/infer/energy.h"
#include "core/infer/solver_options.h"

namespace tapcut {

Plane<Label> cheapestLabels(const Energy& energy);

/// The first cycles move within tiles, which is quick and does nearly all the good. Later ones move over the
/// whole grid.
inline constexpr int kCyclesInTiles = 2;

/// Improves `labels` in place. With metric tables, no expansion move can lower the energy of a converged
/// result. With other tables each move minimises an upper bound, so the energy still never rises.
Summary expand(const Energy& energy, const SolverOptions& options, Plane<Label>& labels);

}  // namespace tapcut
