// What a first click may mean, from the overview alone, which is quick enough to follow the pointer.
#pragma once

#include "core/features/view.h"
#include "core/segment/model.h"

namespace tapcut {

struct Reading {
    int number = 0;  ///< As Stroke::reading has it.
    Estimate estimate;
};

struct Readings {
    std::vector<Reading> bySize;  ///< From the smallest, and no two alike.
    size_t favourite = 0;         ///< The model's choice.

    /// The place of this reading, or of the favourite if it is not among them.
    size_t placeOf(int number) const;
};

/// Empty if the model has no recipe for clicks.
Readings readingsOf(const Image& image, const Model& model, const Stroke& click);

}  // namespace tapcut
