// A model says how prompts become an energy. GrabCut is one with fixed weights.
#pragma once

#include <map>

#include "core/annotate/prompts.h"
#include "core/features/colour/edge_features.h"
#include "core/segment/predictors/forest.h"
#include "core/segment/predictors/network.h"

namespace tapcut {

/// One step from features to a labelling. The background costs more than the object by the network's output
/// plus the weighted unary features. With pairwise features the step ends in a cut.
struct Stage {
    Network network;
    std::vector<Term> unary;
    std::vector<Term> pairwise;  ///< Weights are not negative, so that a cut is exact.
    double markCost = 0;         ///< Of going against a mark or the box. It exceeds all of a pixel's edges.
    bool zoom = false;           ///< First narrow the view to the estimate's surroundings.
};

struct Recipe {
    int workingPixels = 160 * 160;
    std::vector<Stage> stages;  ///< At the working size; each sees the estimate of the one before.
    Network boundary;           ///< If present, sharpens the estimate whenever it is enlarged.
    Stage energy;               ///< At full size: what is cut, and what the probabilities are marginals of.
    float temperature = 1;
};

/// Segments with no prompt; automatic.h says how.
struct AutomaticRecipe {
    std::vector<std::string> classes;  ///< From index 0.
    int workingPixels = 0;
    bool usesPosition = false;
    std::vector<Forest> forests;  ///< Each sees the scores of the one before.
    std::vector<double> weights;  ///< As SceneWeights lays them out.
    float temperature = 1;
};

struct Model {
    std::map<PromptKind, Recipe> recipes;
    std::optional<AutomaticRecipe> automatic;
};

/// The papers' hand-set energy.
Model grabCutModel();

}  // namespace tapcut
