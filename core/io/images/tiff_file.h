// What Qt's TIFF reader lacks: pages, and samples of any type and layout.
#pragma once

#include <memory>
#include <opencv2/core.hpp>

#include "core/io/files/files.h"
#include "core/io/images/tiff_stream.h"

struct tiff;

namespace tapcut {

/// Where in the file each page's directory lies, without thumbnails; empty if it is no TIFF. The lists of the
/// last few files are kept, so that reaching a page takes constant time.
std::shared_ptr<const std::vector<uint64_t>> tiffPages(const Path& path);

class TiffPage {
public:
    /// `offset` is one of tiffPages(path).
    TiffPage(const Path& path, uint64_t offset);

    /// The upright samples as grey or BGR, of any depth; empty for a page that Qt reads rightly.
    cv::Mat readSamples() const;
    /// Upright.
    cv::Size size() const;
    /// Whether it holds numbers, of which the highest are shown as black.
    bool isShownInverted() const;

private:
    Path path_;
    std::unique_ptr<TiffStream> stream_;
    std::shared_ptr<tiff> tiff_;
};

}  // namespace tapcut
