// What boosted trees see of an image that has no prompts. Stored models refer to these planes by name, so
// a name's meaning never changes.
#pragma once

#include "core/features/cues.h"

namespace tapcut {

using NamedPlanes = std::map<std::string, cv::Mat1f>;

class SceneCues {
public:
    /// Without `usesPosition`, no plane tells where in the frame a pixel lies.
    SceneCues(const Image& image, int workingPixels, bool usesPosition);

    const View& view() const { return cues_.view(); }

    /// Colour, texture, perspective (the direction of lines), and position and shape. With the scores of an
    /// earlier round of trees, also what those say of each pixel's surroundings.
    Planes planes(const std::vector<std::string>& names, const Planes& scores);

    /// For each score, how much likelier the pixel's colour is under that class, in this image alone.
    Planes ownColours(const Planes& scores);

    /// How alike the two ends of each edge are in colour and in texture, from 0 to 1, per direction.
    std::array<std::vector<Plane<float>>, 2> likeness();

    /// All that there are after a round with this many scores, which is 0 for the first round.
    static std::vector<std::string> names(bool usesPosition, int scores);

private:
    NamedPlanes all(const Planes& scores);

    Cues cues_;
    NamedPlanes fixed_;
};

/// Trees give one score for two classes, and else one per class. This is each class's log probability.
Planes logProbabilities(const Planes& scores);

}  // namespace tapcut
