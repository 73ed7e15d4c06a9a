// Image files to pixels, exactly as stored but upright.
#pragma once

#include <optional>

#include "core/base/memory.h"
#include "core/image/raster.h"
#include "core/io/files/files.h"

namespace tapcut {

#ifdef TAPCUT_FUZZ
inline constexpr double kMostPixels = 1e5;  // Or the fuzzer would spend its time on large blank images.
#else
inline constexpr double kMostPixels = 250e6;
#endif

/// An image file, read once.
class ImageFile {
public:
    /// Pages count from 1. With page 0 the path may name a page; if it does not, a file of several pages is
    /// refused, so that none is dropped in silence.
    explicit ImageFile(const Path& path, int page = 0);
    /// For a file within a file; `path` is for messages.
    ImageFile(Path path, Bytes bytes) : path_(std::move(path)), bytes_(std::move(bytes)) {}

    /// Empty for a page of a stack.
    const Bytes& bytes() const { return bytes_; }
    /// The upright size, from the header. Throws if the file is cut short.
    cv::Size size() const;
    /// As Qt names it, such as "jpeg". Empty if a copy of bytes() would not be upright, or not one image.
    std::string plainFormat() const;
    bool isJpeg() const;
    Raster decode() const;

private:
    Path path_;
    Bytes bytes_;
    std::optional<uint64_t> tiffPage_;
};

inline Raster decode(const Path& path, int page = 0) {
    return ImageFile(path, page).decode();
}

/// Upright 8-bit BGR.
inline cv::Mat3b readImage(const Path& path, int page = 0) {
    return naming(path, [&] { return toBgr(decode(path, page)); });
}

/// Waits until the budget has room for a job on this image. A bad file is left for the job to find.
MemoryShare shareMemoryFor(const Path& image, double bytesPerPixel);

// What jobs take at their peaks.
inline constexpr double kBytesToRead = 16;
inline constexpr double kBytesToSegment = 50;

void requireSensibleSize(const Path& path, double width, double height);
[[noreturn]] void throwDamagedImage(const Path& path);

}  // namespace tapcut
