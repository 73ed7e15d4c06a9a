#pragma once

#include <atomic>
#include <mutex>

#include "core/io/datasets/catalog.h"
#include "core/io/datasets/export_record.h"

namespace tapcut {

/// Where an export goes. Into a folder it writes aside, and commit() moves all into place, so an export that
/// is refused or interrupted leaves the folder as it was.
///
/// It never replaces an input. Without `overwrite` it replaces only what an export of the same source wrote,
/// and nobody has changed since. Writing is safe from several threads.
class Destination {
public:
    Destination(Path root, const DatasetPaths& source, DatasetFormat format, const std::vector<Path>& inputs,
                bool overwrite);
    ~Destination();

    const Path& root() const { return root_; }
    /// Whether the root names one file, which is simply replaced.
    bool isFile() const { return isFile_; }
    /// Whether the folder holds an earlier export of this source.
    bool isUpdate() const { return sameSource_; }
    /// Whether the source lies in the folder itself.
    bool holdsSource() const { return holdsSource_; }
    const ExportRecord& record() const { return record_; }
    /// Whether a file was in the way. Nothing must be committed then.
    bool refused() const { return refused_; }

    /// For a single file the name does not matter.
    void write(const Path& name, const Bytes& bytes);
    /// Writes the image upright, and returns its name within `folder`.
    Path writeImage(const Path& folder, const AnnotatedImage& image, bool asJpeg = false);
    void writeLines(const Path& name, const std::vector<std::string>& lines);

    /// With `whole`, what the earlier export had and this one lacks is removed. Returns what the person
    /// should know.
    std::vector<std::string> commit(const std::vector<std::string>& classes, bool whole);

    /// What to do about a refusal.
    static std::string remedy();

private:
    std::vector<std::string> removeLeftovers(const ExportRecord::Files& earlier);

    Path root_;
    Path staging_;
    DatasetFormat format_;
    bool isFile_;
    bool overwrite_;
    std::set<Path> inputs_;
    std::vector<std::string> source_;
    ExportRecord record_;
    bool sameSource_ = false;
    bool holdsSource_ = false;
    std::vector<Path> madeFolders_;  ///< The innermost first.
    std::shared_ptr<void> lock_;

    std::mutex mutex_;
    std::map<std::string, std::string> written_;  ///< Digests by name.
    std::vector<Path> staged_;
    std::atomic<bool> refused_ = false;
};

}  // namespace tapcut
