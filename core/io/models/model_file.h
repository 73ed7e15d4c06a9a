// Models as JSON; docs/formats.md describes the file.
#pragma once

#include <memory>

#include "core/io/files/files.h"
#include "core/segment/model.h"

namespace tapcut {

inline constexpr int kModelVersion = 2;

/// `name` is "default", "grabcut" or a file, which is completed.
std::shared_ptr<const Model> loadModel(const std::string& name);

/// With the default model's recipe for each kind of prompt that it lacks.
std::shared_ptr<const Model> completed(Model model);

/// Changes whenever the model of this name does.
std::string modelDigest(const std::string& name);

Bytes encodeModel(const Model& model);
Model decodeModel(const Path& path, const Bytes& bytes);

const char* nameOf(PromptKind kind);

}  // namespace tapcut
