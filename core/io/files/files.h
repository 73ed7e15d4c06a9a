// Reading, writing and finding files.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/base/file_error.h"

namespace tapcut {

using Bytes = std::string;

/// False too where the question cannot be answered, as for a name that is too long.
bool isThere(const Path& path);

/// Absolute and without links, so that two names of one file are equal.
Path resolved(const Path& path);

/// A path as another tool wrote it, perhaps on Windows.
Path portablePath(std::string written);

/// Whatever the line endings and the byte-order mark.
std::vector<std::string> linesOf(const Bytes& bytes);

inline bool contains(std::string_view whole, std::string_view part) {
    return whole.find(part) != std::string_view::npos;
}

/// Each page of a TIFF stack goes by the name of a file that is not there: page 3 of cells.tif is
/// cells.page-3.tif.
struct StoredImage {
    Path file;
    int page = 0;  ///< From 1; 0 for the whole file.
};

StoredImage whereStored(const Path& image);

/// The ".page-3" at the end of the name's stem, if it has one.
std::string pageSuffixOf(const Path& image);

/// Changes whenever the file is written or replaced. Empty if there is no such file.
std::string stampOf(const Path& path);

/// For a page, its stack must be there.

void requireFile(const Path& path);
Bytes readFile(const Path& path);

/// Replaces the file whole or not at all, and makes its folder if need be.
void writeFile(const Path& path, const Bytes& bytes);

/// The same for a file that is too large to hold in memory: `produce` hands over its pieces.
using ByteSink = std::function<void(std::string_view)>;
void writeFileInPieces(const Path& path, const std::function<void(const ByteSink&)>& produce);

/// Throws if the disk has no room for a file of this size.
void requireRoom(const Path& path, double bytes);

/// Throws now what writeFile would throw after long work.
void requireWritable(const Path& path);

/// Throws if an output is one of the inputs, or another output. A page counts as its stack, and
/// empty paths are passed over.
void requireDistinct(const std::vector<Path>& outputs, const std::vector<Path>& inputs);

std::string lowerExtension(const Path& path);

/// The folder itself and those up to `depth` levels below it, without hidden ones.
std::vector<Path> foldersUnder(const Path& folder, int depth);

/// The folder's files of these extensions, in any letter case, in natural order, without hidden ones.
std::vector<Path> listFiles(const Path& folder, const std::vector<std::string>& extensions);

}  // namespace tapcut
