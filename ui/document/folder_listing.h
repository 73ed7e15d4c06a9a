// What the window reads from a folder. All of it is for other threads than the interface's.
#pragma once

#include <QImage>

#include "core/annotate/annotation.h"
#include "core/io/files/files.h"

namespace tapcut {

struct ImageStatus {
    enum class State { Untouched, Proposed, Started, Done };

    State state = State::Untouched;
    double doubt = 0;
};

ImageStatus statusOf(const std::optional<Annotation>& annotation);

struct FolderListing {
    Path folder;
    std::vector<Path> images;
    std::map<Path, ImageStatus> statuses;  ///< Only those that had to be read.
    std::vector<Path> orphans;             ///< Annotations whose images are gone.
};

/// With `byDoubt`, proposals come first, the most doubtful at the top; else the order is by name.
FolderListing listFolder(const Path& folder, bool byDoubt);

/// Or the first of all, if all are done.
Path firstUnfinished(const FolderListing& listing);

/// Null if the image cannot be read.
QImage thumbnailOf(const Path& image);

}  // namespace tapcut
