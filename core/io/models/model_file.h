// Models as JSON; docs/formats.md describes the file.
#pragma once

#include "core/io/files/files.h"
#include "core/segment/model.h"

namespace tapcut {

inline constexpr int kModelVersion = 2;

Bytes encodeModel(const Model& model);
Model decodeModel(const Path& path, const Bytes& bytes);

const char* nameOf(PromptKind kind);

}  // namespace tapcut
