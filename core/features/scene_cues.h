// What boosted trees see of an image that has no prompts. Stored models refer to these planes by their
// place in the list, so the lists never change within a model version.
#pragma once

#include "core/features/cues.h"

namespace tapcut {

class SceneCues {
public:
    /// Without `usesPosition`, no plane tells where in the frame a pixel lies.
    SceneCues(const Pyramid& pyramid, int workingPixels, bool usesPosition);

    const View& view() const { return cues_.view(); }

    /// Colour, texture, perspective (the direction of lines), and position and shape. With the scores of an
    /// earlier round of trees, also what those say of each pixel's surroundings.
    Planes planes(const Planes& scores = {});

    /// For each score, how much likelier the pixel's colour is under that class, in this image alone.
    Planes ownColours(const Planes& scores);

    /// How alike the two ends of each edge are in colour and in texture, from 0 to 1, per direction.
    std::array<std::vector<Plane<float>>, 2> likeness();

    /// How many planes planes() returns after a round with this many scores; 0 for the first round.
    static int planeCount(bool usesPosition, int scores);

private:
    Cues cues_;
    Planes fixed_;
};

/// Trees give one score for two classes, and else one per class. This is each class's log probability.
Planes logProbabilities(const Planes& scores);

}  // namespace tapcut
