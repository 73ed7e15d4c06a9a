#include "ui/document/annotation_store.h"

#include <QLockFile>

#include "core/io/formats/catalog.h"

namespace tapcut {
namespace {

namespace fs = std::filesystem;

QByteArray contentOf(const Path& path) {
    return isThere(path) ? readFile(path) : QByteArray();
}

Path unusedName(const Path& path) {
    for (int number = 1;; ++number) {
        if (Path candidate = text(path.string(), ".kept-", number); !isThere(candidate)) return candidate;
    }
}

}  // namespace

AnnotationStore::AnnotationStore(const Path& image) : image_(image) {}

std::optional<Annotation> AnnotationStore::peek(const Path& image) {
    try {
        if (const Path path = newestAnnotationOf(image); isThere(path))
            return decodeAnnotation(path, readFile(path));
    } catch (const Error&) {
        // Opening the image says what is wrong.
    }
    return {};
}

Annotation AnnotationStore::load(cv::Size size) {
    notice_.clear();
    known_.clear();
    unreadable_.clear();
    knownClasses_.reset();
    Annotation annotation{size};
    try {
        knownClasses_ = readFolderClasses(image_.parent_path());
    } catch (const Error& error) {
        notice_ = QString::fromUtf8(error.what());
    }
    std::vector<ObjectClass> classes = knownClasses_.value_or(std::vector<ObjectClass>());
    const auto read = [&](const Path& path, const QByteArray& bytes) {
        Annotation stored = decodeAnnotation(path, bytes);
        requireImageSize(path, stored.size, size);
        if (classes.empty()) classes = stored.classes;
        shareClasses(stored, classes);
        annotation = stored;
    };
    try {
        unreadable_ = contentOf(annotationPathOf(image_));
        if (!unreadable_.isEmpty()) read(annotationPathOf(image_), unreadable_);
        known_ = std::exchange(unreadable_, {});
    } catch (const Error& error) {
        notice_ = QObject::tr("%1 If you annotate this image, that file is kept under another name.")
                      .arg(QString::fromUtf8(error.what()));
    }
    try {
        if (const Path path = newestAnnotationOf(image_); path != annotationPathOf(image_))
            read(path, readFile(path));
    } catch (const Error& error) {
        notice_ = QString::fromUtf8(error.what());
    }
    annotation.classes = classes;
    return annotation;
}

bool AnnotationStore::changedElsewhere() const {
    try {
        const QByteArray content = contentOf(annotationPathOf(image_));
        return !content.isEmpty() && content != known_ && content != unreadable_;
    } catch (const Error&) {
        return false;
    }
}

void AnnotationStore::saveBesideImage(const QByteArray& bytes) {
    const Path path = annotationPathOf(image_);
    QLockFile lock(toQString(path.parent_path() / text(".", path.filename().string(), ".lock")));
    lock.setStaleLockTime(2000);
    if (!lock.tryLock(2500) && lock.error() == QLockFile::LockFailedError)
        throw FileError(path, "is being saved by another window.");
    if (const QByteArray content = contentOf(path); !content.isEmpty() && content != known_) {
        const Path kept = unusedName(path);
        writeFile(kept, content);
        const bool wasUnreadable = content == unreadable_;
        known_ = content;
        notice_ = (wasUnreadable
                       ? QObject::tr("The annotation that could not be read is kept as %1.")
                       : QObject::tr("Another window changed this annotation. Its version is kept as %1."))
                      .arg(toQString(kept.filename()));
    }
    writeFile(path, bytes);
    known_ = bytes;
}

void AnnotationStore::saveClasses(const std::vector<ObjectClass>& classes) {
    if (!knownClasses_ || classes == *knownClasses_) return;
    try {
        std::vector<ObjectClass> merged = classes;
        for (const ObjectClass& other : readFolderClasses(image_.parent_path())) {
            const auto same = [&](const ObjectClass& one) {
                return one.id == other.id || one.name == other.name;
            };
            const bool addedElsewhere =
                std::ranges::none_of(*knownClasses_, same) && std::ranges::none_of(classes, same);
            if (addedElsewhere && merged.size() < kMostClasses) merged.push_back(other);
        }
        writeFolderClasses(image_.parent_path(), merged);
        knownClasses_ = classes;
    } catch (const Error& error) {
        notice_ = QString::fromUtf8(error.what());
    }
}

bool AnnotationStore::save(const Annotation& annotation) {
    notice_.clear();
    const QByteArray bytes = encodeAnnotation(annotation);
    try {
        saveBesideImage(bytes);
        std::error_code ignored;
        fs::remove(refugeOf(image_), ignored);
        saveClasses(annotation.classes);
        return true;
    } catch (const Error& error) {
        notice_ = QString::fromUtf8(error.what());
    }
    try {
        writeFile(refugeOf(image_), bytes);
        notice_ += QObject::tr(" Meanwhile your work is safe in %1, and opens with this image.")
                       .arg(toQString(refugeOf(image_).parent_path()));
        return true;
    } catch (const Error&) {
        notice_ += QObject::tr(" Your latest work is not saved yet; tapcut keeps trying.");
        return false;
    }
}

}  // namespace tapcut
