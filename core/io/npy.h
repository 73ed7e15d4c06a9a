// Energies and results as NumPy arrays; docs/commands.md gives their shapes.
#pragma once

#include "core/infer/energy.h"
#include "core/io/files.h"

namespace tapcut {

struct EnergyFiles {
    Path unary;
    Path edges;
    Path pairs;  ///< Empty for the Potts table.
};

Energy readEnergy(const EnergyFiles& files);

/// For an energy of one term with one table.
void writeEnergy(const EnergyFiles& files, const Energy& energy);

/// (H, W, planes) float32.
void writePlanes(const Path& path, const std::vector<Plane<float>>& planes);

/// (H, W) int32.
void writeLabels(const Path& path, const Plane<Label>& labels);

}  // namespace tapcut
