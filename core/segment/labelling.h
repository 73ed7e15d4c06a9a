// All of an image's prompts to one plane of labels.
#pragma once

#include "core/segment/scene.h"

namespace tapcut {

struct ObjectPrompts {
    Prompts prompts;
    uint8_t label = kObject;
};

bool usesAutomaticRecipe(const Model& model, const std::vector<ObjectPrompts>& objects);

/// Each object is cut against everything else, and later ones cover earlier ones. The exception is one set
/// of marks with further classes, which then all compete; so do an automatic model's classes, when
/// there is one set of marks or no prompt. All planes have the image's size. The energy is
/// the last object's, or the scene's.
Labelling labelImage(const cv::Mat3b& image, const std::shared_ptr<const Model>& model,
                     const std::vector<ObjectPrompts>& objects, const Request& request, bool keepEnergy);

}  // namespace tapcut
