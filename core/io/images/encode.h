// Pixels to files.
#pragma once

#include "core/image/raster.h"
#include "core/io/files/files.h"

namespace tapcut {

/// Throws unless the name ends in .png, which is the only thing that writePng writes.
void requirePngName(const Path& path);

inline constexpr int kQuickPng = 85;  ///< The quality that selects zlib's fastest level.

/// The samples are of 8 bits, or of 16 with one or four channels.
Bytes encode(const Raster& raster, const char* format, int quality = kQuickPng);

/// A `source` is stored in the file with a digest of the pixels, for standingOf.
void writePng(const Path& path, const Raster& raster, const std::string& source = {});

enum class Standing {
    Absent,
    Current,
    Outdated,  ///< Written from another source, and not changed since.
    Foreign,   ///< Made or changed by someone else.
};

Standing standingOf(const Path& png, const std::string& source);

}  // namespace tapcut
