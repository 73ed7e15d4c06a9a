// --save-energy.
#pragma once

#include "core/infer/solver_options.h"
#include "core/io/models/npy.h"

namespace tapcut {

/// Writes the energy's arrays into the folder, and returns the command that solves them again.
std::string saveEnergy(const Path& folder, const Energy& energy, const SolverOptions& options);

/// The files that saveEnergy may write.
std::vector<Path> savedEnergyFiles(const Path& folder);

}  // namespace tapcut
