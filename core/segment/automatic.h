// Segmenting with no prompt: trees score each class, and a learned energy puts the scores in order.
#pragma once

#include <span>

#include "core/features/scene_cues.h"
#include "core/segment/scene.h"

namespace tapcut {

/// Where each weight of an automatic recipe lies in its one vector. Unary weights come first.
struct SceneWeights {
    static constexpr int kTrees = 0;
    static constexpr int kColour = 1;
    static constexpr int kGradients = 2;  ///< Colour, then texture.
    static constexpr int kMostPairedClasses = 12;

    int classes;

    int prior(int label) const { return 2 + label; }

    /// Shared by all directions and pairs of classes.
    int potts(int gradient) const { return prior(classes) + gradient; }

    /// With more classes there would be too many pairs to learn, and only the Potts weights remain.
    bool hasPairs() const { return classes <= kMostPairedClasses; }

    /// For two different classes, `own` at the edge's start.
    int pair(int gradient, int direction, int own, int other) const {
        return potts(kGradients) + ((gradient * 4 + direction) * classes + own) * (classes - 1) + other -
               (other > own ? 1 : 0);
    }

    int size() const { return hasPairs() ? pair(kGradients, 0, 0, 1) : potts(kGradients); }
};

/// The planes that an automatic recipe's weights multiply.
struct SceneFeatures {
    std::vector<Plane<float>> treeCosts;  ///< Per class, as are the colour costs.
    std::vector<Plane<float>> colourCosts;
    std::array<std::vector<Plane<float>>, SceneWeights::kGradients> likeness;

    SceneFeatures(SceneCues& cues, const Planes& scores);

    Energy energy(std::span<const double> weights) const;
};

/// `marks` hold class indices and correct the proposal around them.
Scene automaticScene(const Image& image, const AutomaticRecipe& recipe, const cv::Mat1b& marks);

}  // namespace tapcut
