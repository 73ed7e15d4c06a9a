// Reading, writing and finding files.
#pragma once

#include <QByteArray>
#include <QStringList>
#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include "core/base/error.h"

namespace tapcut {

using Path = std::filesystem::path;

inline QString toQString(const Path& path) {
    return QString::fromStdString(path.string());
}

/// An Error whose message starts with the file's name.
class FileError : public Error {
public:
    template <class... Parts>
    explicit FileError(const Path& path, const Parts&... parts)
        : Error(text(path.string(), ": ", parts...)) {}
};

/// Runs work that knows nothing of files, and names `path` in what it finds wrong with the data.
template <class Work>
auto naming(const Path& path, Work work) {
    try {
        return work();
    } catch (const Error& error) {
        if (typeid(error) != typeid(Error)) throw;
        throw FileError(path, error.what());
    }
}

/// False too where the question cannot be answered, as for a name that is too long.
bool isThere(const Path& path);

/// Absolute and without links, so that two names of one file are equal.
Path resolved(const Path& path);

/// A path as another tool wrote it, perhaps on Windows.
Path portablePath(std::string written);

/// Whatever the line endings and the byte-order mark.
QStringList linesOf(const QByteArray& bytes);

void requireFile(const Path& path);
QByteArray readFile(const Path& path);

/// Replaces the file whole or not at all, and makes its folder if need be.
void writeFile(const Path& path, const QByteArray& bytes);

/// Throws now what writeFile would throw after long work.
void requireWritable(const Path& path);

/// Throws if an output is one of the inputs, or another output. Empty paths are passed over.
void requireDistinct(const std::vector<Path>& outputs, const std::vector<Path>& inputs);

std::string lowerExtension(const Path& path);

/// The folder itself and those up to `depth` levels below it, without hidden ones.
std::vector<Path> foldersUnder(const Path& folder, int depth);

/// The folder's files of these extensions, in any letter case, in natural order, without hidden ones.
std::vector<Path> listFiles(const Path& folder, const std::vector<std::string>& extensions);

}  // namespace tapcut
