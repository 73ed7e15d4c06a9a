// A model says how prompts become an energy. GrabCut is one with fixed weights.
#pragma once

#include <map>

#include "core/annotate/prompts.h"
#include "core/features/colour/edge_features.h"
#include "core/features/pretrained/sam.h"
#include "core/segment/predictors/forest.h"
#include "core/segment/predictors/network.h"

namespace tapcut {

/// What a stage first asks the pretrained network. The best answer then becomes the estimate that its
/// features read.
struct Inquiry {
    std::vector<std::string> questions;  ///< As isQuestion describes them.
    bool closeUp = false;                ///< Of the estimate so far. Else it asks about the overview.
    int workingPixels = 160 * 160;       ///< From then on, over the answer and its surroundings.
    Network judge;                       ///< From a candidate's traits to the log odds of its merit.
};

/// One step from features to a labelling. The background costs more than the object by the network's output
/// plus the weighted unary features. With pairwise features the step ends in a cut.
struct Stage {
    Network network;
    std::vector<Term> unary;
    std::vector<Term> pairwise;  ///< Weights are not negative, so that a cut is exact.
    double markCost = 0;         ///< Of going against a mark or the box. It exceeds all of a pixel's edges.
    bool zoom = false;           ///< First narrow the view to the estimate's surroundings.
    std::optional<Inquiry> inquiry;
};

struct Recipe {
    int workingPixels = 160 * 160;
    std::vector<Stage> stages;  ///< At the working size; each sees the estimate of the one before.
    Network boundary;           ///< If present, sharpens the estimate whenever it is enlarged.
    Stage energy;               ///< At full size: what is cut, and what the probabilities are marginals of.
    float temperature = 1;
    std::shared_ptr<const Sam> sam;  ///< Must be set before a recipe that asks it is used.

    bool asksSam() const;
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
    /// Whether the default model supplies the recipes that it lacks. Else the classic one does.
    bool buildsOnDefault = false;
    /// The classic model, if this one asks the pretrained network. It serves while that is not ready.
    std::shared_ptr<const Model> standIn;

    /// `further` says that the object has a mask, which its newest mark is to amend.
    const Recipe& recipeFor(const Prompts& prompts, bool further) const;
    bool asksSam() const;
    /// Null if it asks none, or none is loaded.
    std::shared_ptr<const Sam> sam() const;
    /// A copy whose recipes have the network.
    std::shared_ptr<const Model> with(const std::shared_ptr<const Sam>& loaded) const;
};

/// The papers' hand-set energy.
Model grabCutModel();

}  // namespace tapcut
