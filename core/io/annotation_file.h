// IMAGE.EXT.tapcut, and the list of classes that a folder's images share; docs/formats.md describes both.
#pragma once

#include "core/io/annotation.h"
#include "core/io/files.h"

namespace tapcut {

inline constexpr int kAnnotationVersion = 1;

Path annotationPathOf(const Path& image);

/// Where the annotation waits, in the user's own data folder, while the image's folder cannot be written.
Path refugeOf(const Path& image);

/// The newer of those two files.
Path newestAnnotationOf(const Path& image);

QByteArray encodeAnnotation(const Annotation& annotation);

/// `path` is for messages.
Annotation decodeAnnotation(const Path& path, const QByteArray& bytes);

/// Empty if the folder has no list.
std::vector<ObjectClass> readFolderClasses(const Path& folder);
void writeFolderClasses(const Path& folder, const std::vector<ObjectClass>& classes);

/// Adds the classes that the annotation's objects use and `shared` lacks, and then makes that list the
/// annotation's own. Classes are the same if their ids are, or else their names.
void shareClasses(Annotation& annotation, std::vector<ObjectClass>& shared);

}  // namespace tapcut
