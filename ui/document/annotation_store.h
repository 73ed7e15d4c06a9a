#pragma once

#include "core/io/annotation_file.h"

namespace tapcut {

/// Loads and saves one image's annotation, and never overwrites work that it has not read.
///
/// A file that cannot be read, or that someone else has changed since, is moved aside before the first
/// save. Where the folder cannot be written, the annotation goes to the user's own data folder until it can.
class AnnotationStore {
public:
    explicit AnnotationStore(const Path& image);

    /// With the folder's classes. Never throws: what went wrong is in notice().
    Annotation load(cv::Size size);

    /// False if the annotation could be written nowhere.
    bool save(const Annotation& annotation);

    /// Whether another window has saved since this one loaded or saved.
    bool changedElsewhere() const;

    /// What the person should know of the last load or save; usually empty.
    const QString& notice() const { return notice_; }

    /// What load() would find, or nothing. For listing and training: it has no side effects.
    static std::optional<Annotation> peek(const Path& image);

private:
    void saveBesideImage(const QByteArray& bytes);
    void saveClasses(const std::vector<ObjectClass>& classes);

    Path image_;
    QByteArray known_;  ///< The content of the file beside the image, as far as it is ours to replace.
    QByteArray unreadable_;
    std::optional<std::vector<ObjectClass>> knownClasses_;  ///< Unset if the folder's list is unreadable.
    QString notice_;
};

}  // namespace tapcut
