// Errors that name a file.
#pragma once

#include <filesystem>

#include "core/base/error.h"

namespace tapcut {

using Path = std::filesystem::path;

/// An Error whose message starts with the file's name.
class FileError : public Error {
public:
    template <class... Parts>
    explicit FileError(const Path& path, const Parts&... parts)
        : Error(text(path.string(), ": ", parts...)) {}
};

/// Throws the exception that is being handled again, with `path` named in it unless it is about something
/// else. A library's failure becomes an Error too, so that it ends the work on this file alone.
[[noreturn]] void rethrowNaming(const Path& path);

/// Runs work that knows nothing of files, and names `path` in what goes wrong.
template <class Work>
auto naming(const Path& path, Work work) {
    try {
        return work();
    } catch (...) {
        rethrowNaming(path);
    }
}

}  // namespace tapcut
