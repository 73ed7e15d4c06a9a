#pragma once

#include "core/io/datasets/annotation_file.h"

namespace tapcut {

/// Loads and saves one image's annotation, and never overwrites or deletes work that it has not opened.
///
/// Where the folder cannot be written, the annotation goes to a refuge in the user's own data folder until it
/// can. A file in either place that is unreadable, is the older of the two, or was changed by someone else,
/// is kept under another name before it is replaced.
class AnnotationStore {
public:
    explicit AnnotationStore(Path image) : image_(std::move(image)) {}

    /// With the folder's classes. Never throws: what went wrong is in notice().
    Annotation load(cv::Size size);
    /// False if the annotation could be written nowhere.
    bool save(const Annotation& annotation);
    /// Saves a proposal or an import, unless the image holds a person's work at that very moment. Returns
    /// false then, and throws if it cannot be written.
    bool offer(Annotation annotation);

    /// Whether this store has loaded something that `earlier` had not seen, as when someone else has saved.
    bool differsFrom(const AnnotationStore& earlier) const;
    /// The folder's list, as last read or written.
    const Classes& folderClasses() const { return knownClasses_; }
    /// What the person should know of the last load or save; usually empty.
    const std::string& notice() const { return notice_; }

    /// What load() would find, or nothing. It has no side effects.
    static std::optional<Annotation> peek(const Path& image);
    /// Whether a file holds a person's work, or may do so because it cannot be read.
    static bool holdsWork(const Path& image);

private:
    struct Place {
        Path path;
        std::string seen;  ///< The digest of its content when it was last read or written; empty for no file.
        bool opened = false;  ///< Whether that content is what the editor started from.
    };

    /// Keeps the place's content beside `home`, unless that was opened or is nobody's work.
    void keepUnopened(Place& place, const Path& home);
    bool replace(Place& place, const Bytes& bytes, bool yields);
    bool write(const Annotation& annotation, bool yields);
    void saveClasses(const Annotation& annotation);
    void tell(const std::string& words);

    Path image_;
    Place beside_;
    Place refuge_;
    Classes knownClasses_;
    bool classesReadable_ = false;
    std::string notice_;
};

}  // namespace tapcut
