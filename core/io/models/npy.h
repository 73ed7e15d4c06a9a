// Energies and results as NumPy arrays; docs/commands.md gives their shapes.
#pragma once

#include <opencv2/core.hpp>

#include "core/infer/energy.h"
#include "core/io/files/files.h"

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

/// The same, a band of rows at a time, so that the array need not fit in memory.
void writePlanes(const Path& path, cv::Size size, int count,
                 const std::function<cv::Mat1f(int plane, cv::Rect band)>& bandOf);

/// (H, W) int32.
void writeLabels(const Path& path, const Plane<Label>& labels);

}  // namespace tapcut
