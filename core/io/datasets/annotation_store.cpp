#include "core/io/datasets/annotation_store.h"

#include <QLockFile>

#include "core/base/digest.h"
#include "core/io/datasets/catalog.h"

namespace tapcut {
namespace {

Bytes contentOf(const Path& path) {
    return isThere(path) ? readFile(path) : Bytes();
}

std::string contentDigest(const Bytes& content) {
    return content.empty() ? "" : digestOf(content);
}

bool isWork(const Bytes& content) {
    bool work = !content.empty();
    Problems ignored;
    if (work) collect(ignored, [&] { work = decodeAnnotation("", content).holdsWork(); });
    return work;
}

Path unusedName(const Path& path) {
    for (int number = 1;; ++number) {
        if (Path candidate = text(path.string(), ".kept-", number); !isThere(candidate)) return candidate;
    }
}

}  // namespace

std::optional<Annotation> AnnotationStore::peek(const Path& image) {
    std::optional<Annotation> found;
    Problems ignored;  // Opening the image says what is wrong.
    if (const Path path = newestAnnotationOf(image); isThere(path))
        collect(ignored, [&] { found = decodeAnnotation(path, readFile(path)); });
    return found;
}

bool AnnotationStore::holdsWork(const Path& image) {
    bool work = true;
    Problems ignored;
    collect(ignored,
            [&] { work = isWork(contentOf(annotationPathOf(image))) || isWork(contentOf(refugeOf(image))); });
    return work;
}

void AnnotationStore::tell(const std::string& words) {
    notice_ += (notice_.empty() ? "" : " ") + words;
}

Annotation AnnotationStore::load(cv::Size size) {
    *this = AnnotationStore(image_);
    beside_.path = annotationPathOf(image_);
    refuge_.path = refugeOf(image_);
    try {
        knownClasses_ = readFolderClasses(image_.parent_path()).classes;
        classesReadable_ = true;
    } catch (const Error& error) {
        tell(error.what());
    }
    std::optional<Annotation> found;
    Bytes opened;
    const bool refugeFirst = newestAnnotationOf(image_) == refuge_.path;
    for (Place* place : {refugeFirst ? &refuge_ : &beside_, refugeFirst ? &beside_ : &refuge_}) {
        try {
            const Bytes content = contentOf(place->path);
            place->seen = contentDigest(content);
            if (content.empty()) continue;
            if (!found) {
                Annotation stored = decodeAnnotation(place->path, content);
                requireImageSize(place->path, stored.size, size);
                Classes classes = knownClasses_.empty() ? stored.classes : knownClasses_;
                shareClasses(stored, classes);
                found = stored;
                opened = content;
                if (place == &refuge_)
                    tell(text("This annotation could not be saved beside its image, and was opened from ",
                              place->path.parent_path().string(), "."));
            }
            place->opened = content == opened;
            // An older file beside the image is the usual sight while its folder cannot be written.
            if (!place->opened && place == &refuge_)
                tell(text("An older version of this annotation was rescued to ", place->path.string(),
                          ". Your next edit keeps it under another name."));
        } catch (const Error& error) {
            tell(text(error.what(), " If you annotate this image, that file is kept under another name."));
        }
    }
    return found.value_or(Annotation{size, knownClasses_});
}

bool AnnotationStore::differsFrom(const AnnotationStore& earlier) const {
    return (!beside_.seen.empty() && beside_.seen != earlier.beside_.seen) ||
           (!refuge_.seen.empty() && refuge_.seen != earlier.refuge_.seen);
}

void AnnotationStore::keepUnopened(Place& place, const Path& home) {
    const Bytes content = contentOf(place.path);
    const bool unchanged = contentDigest(content) == place.seen;
    if ((unchanged && place.opened) || !isWork(content)) return;
    const Path kept = unusedName(home);
    writeFile(kept, content);
    tell(text(unchanged ? "The annotation that was not opened is kept as "
                        : "Another window changed this annotation. Its version is kept as ",
              kept.string(), "."));
    place = {place.path, contentDigest(content), true};
}

bool AnnotationStore::replace(Place& place, const Bytes& bytes, bool yields) {
    const Path& path = place.path;
    QLockFile lock(QString::fromStdString(path.parent_path() / text(".", path.filename().string(), ".lock")));
    lock.setStaleLockTime(2000);
    if (!lock.tryLock(2500) && lock.error() == QLockFile::LockFailedError)
        throw FileError(path, "is being saved by another window.");
    if (yields && holdsWork(image_)) return false;
    keepUnopened(place, path);
    writeFile(path, bytes);
    place = {path, digestOf(bytes), true};
    return true;
}

void AnnotationStore::saveClasses(const Annotation& annotation) {
    if (!classesReadable_) return;
    const Path folder = image_.parent_path();
    FolderClasses shared = readFolderClasses(folder);
    // A class that was deleted on another image returns if this one has objects of it.
    Classes before = knownClasses_;
    std::erase_if(before, [&](const ObjectClass& one) {
        return !listsClass(shared.classes, one.id) &&
               std::ranges::count(annotation.objects, one.id, &AnnotatedObject::classId) > 0;
    });
    if (annotation.classes == before && !folderClassesAreRescued(folder)) return;
    shared.classes = withChanges(shared.classes, before, annotation.classes);
    writeFolderClasses(folder, shared);
    knownClasses_ = annotation.classes;
}

bool AnnotationStore::write(const Annotation& annotation, bool yields) {
    notice_.clear();
    const Bytes bytes = encodeAnnotation(annotation);
    try {
        if (!replace(beside_, bytes, yields)) return false;
    } catch (const Error& error) {
        tell(error.what());
        if (!replace(refuge_, bytes, yields)) return false;
        saveClasses(annotation);
        tell(text("Meanwhile your work is safe in ", refuge_.path.parent_path().string(),
                  ", and opens with this image."));
        return true;
    }
    try {
        keepUnopened(refuge_, beside_.path);
        std::error_code ignored;
        std::filesystem::remove(refuge_.path, ignored);
        refuge_.seen.clear();
        saveClasses(annotation);
    } catch (const Error& error) {
        tell(error.what());
    }
    return true;
}

bool AnnotationStore::save(const Annotation& annotation) {
    try {
        return write(annotation, false);
    } catch (const Error&) {
        tell("Your latest work is not saved yet; tapcut keeps trying.");
        return false;
    }
}

bool AnnotationStore::offer(Annotation annotation) {
    Classes classes = load(annotation.size).classes;
    shareClasses(annotation, classes);
    numberObjects(annotation.objects);
    return write(annotation, true);
}

}  // namespace tapcut
