// IMAGE.EXT.tapcut, and the list of classes that a folder's images share; docs/formats.md describes both.
#pragma once

#include "core/annotate/annotation.h"
#include "core/io/files/files.h"

namespace tapcut {

inline constexpr int kAnnotationVersion = 2;

Path annotationPathOf(const Path& image);

/// Where the annotation waits, in the user's own data folder, while the image's folder cannot be written.
Path refugeOf(const Path& image);

/// The newer of those two files.
Path newestAnnotationOf(const Path& image);

Bytes encodeAnnotation(const Annotation& annotation);

/// `path` is for messages.
Annotation decodeAnnotation(const Path& path, const Bytes& bytes);

/// The annotations in a folder whose images are gone, as after a renaming.
std::vector<Path> orphanedAnnotations(const Path& folder);

/// What the images of a folder share.
struct FolderClasses {
    Classes classes;
    std::string record;  ///< See Annotation::record.
};

/// Empty if the folder has no list.
FolderClasses readFolderClasses(const Path& folder);
bool folderClassesAreRescued(const Path& folder);
/// To the refuge, if the folder cannot be written.
void writeFolderClasses(const Path& folder, const FolderClasses& shared);

}  // namespace tapcut
