// Models by the names that people give: "default", "classic", "grabcut" or a file.
#pragma once

#include "core/base/progress.h"
#include "core/io/models/model_file.h"

namespace tapcut {

/// The model, completed, but without the pretrained network: enough for its automatic recipe.
std::shared_ptr<const Model> readModel(const std::string& name);

/// With the recipes that it lacks, from the built-in model that it builds on.
std::shared_ptr<const Model> completed(Model model);

/// With the pretrained network, if it asks that. Throws what sharedSam does.
std::shared_ptr<const Model> withSam(const std::shared_ptr<const Model>& model,
                                     const Watchers& watchers = {});

inline std::shared_ptr<const Model> loadModel(const std::string& name, const Watchers& watchers = {}) {
    return withSam(readModel(name), watchers);
}

/// Changes whenever the model of this name does, or the weights that `loaded` has.
std::string modelDigest(const std::string& name, const Model& loaded);

}  // namespace tapcut
