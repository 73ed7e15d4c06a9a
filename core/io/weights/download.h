#pragma once

#include "core/base/progress.h"
#include "core/io/files/files.h"

namespace tapcut {

/// One file of one revision of a repository on huggingface.co.
struct HubFile {
    std::string repository;
    std::string revision;
    std::string name;
    int64_t bytes = 0;
    std::string sha256;
};

/// The weights cannot be had now, though they may be later.
class WeightsMissing : public Error {
public:
    using Error::Error;
};

/// Whether the file at `path` is exactly that one.
bool isIntact(const Path& path, const HubFile& file);

/// Makes `path` that file, unless it is already. It appears whole and verified, or not at all, and of many
/// processes one downloads while the others wait. HF_ENDPOINT and HF_HUB_OFFLINE are obeyed. Throws
/// WeightsMissing, also after a cancellation.
void download(const HubFile& file, const Path& path, const Watchers& watchers);

}  // namespace tapcut
