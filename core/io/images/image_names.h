// Finding images, and the files that go with them. Each page of a TIFF stack counts as an image.
#pragma once

#include <map>

#include "core/io/files/files.h"

namespace tapcut {

const std::vector<std::string>& imageExtensions();

/// The file itself, or its pages if it has several.
std::vector<Path> imagesInFile(const Path& file);

/// In natural order, without hidden files.
std::vector<Path> listImages(const Path& folder);

/// Finds the file that goes with an image: one of the same stem, or that with a suffix such as "_mask".
class Companions {
public:
    /// `files` are those of `folder`.
    Companions(Path folder, const std::vector<Path>& files);

    /// Empty if there is none. Throws if there are several.
    Path find(const Path& image) const;

    /// Throws if there is none, too.
    Path require(const Path& image) const;

    /// Whether the name ends like a mask's.
    static bool hasSuffix(const Path& file);

private:
    Path folder_;
    std::multimap<std::string, Path> byStem_;
};

}  // namespace tapcut
