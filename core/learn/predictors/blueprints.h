// Recipes before training: their features, and weights that are merely a sensible start.
#pragma once

#include "core/segment/model.h"

namespace tapcut {

enum class FeatureSet {
    Basic,  ///< The learning paper's three weights.
    Paper,  ///< Its three unary and nine pairwise features for polygons.
    All,    ///< A cascade of networks, as in the built-in model.
};

Recipe blueprint(FeatureSet features, PromptKind kind);

/// One that asks the pretrained network. Strokes, outlines and loose boxes are poor prompts for that, so for
/// them the classic model's trained stages go first.
Recipe blueprintWithSam(PromptKind kind, const Model& classic);

/// A trained recipe that also has the blueprint's cues which it lacks, at weights of 0. It behaves as before,
/// and tuning can then learn to use them.
Recipe withNewCues(Recipe trained, const Recipe& blueprint);

/// Enough to outweigh all of a pixel's edges, and to leave no doubt at this temperature.
double markCostFor(const Stage& stage, double temperature);

}  // namespace tapcut
