// The hidden file by which an export knows its own files again.
#pragma once

#include <map>
#include <set>

#include "core/io/files/files.h"

namespace tapcut {

struct ExportRecord {
    /// A name within the folder, and the digest of what was written under it.
    using Files = std::set<std::pair<std::string, std::string>>;

    /// Two digests of where the source lies: from the root, and from this folder. While either matches, it is
    /// the
    /// same source, so the export may be moved alone or with it. Empty if only measurements were exported.
    std::vector<std::string> source;
    std::vector<std::string> classes;
    bool complete = true;  ///< False while files are being moved into place.
    std::map<std::string, Files> byFormat;

    /// Empty if the folder has none that can be read.
    static ExportRecord of(const Path& folder);
    void write(const Path& folder) const;

    bool isOf(const std::vector<std::string>& otherSource) const;
    bool lists(const std::string& name, const std::string& digest) const;
};

}  // namespace tapcut
