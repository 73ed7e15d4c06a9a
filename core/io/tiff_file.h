// What Qt's TIFF reader lacks: pages, and samples of any type and layout.
#pragma once

#include <memory>
#include <opencv2/core.hpp>

#include "core/io/files.h"

struct tiff;

namespace tapcut {

class TiffFile {
public:
    /// Has no pages if the file is no TIFF.
    explicit TiffFile(const Path& path);

    /// The directories that are pages, and not thumbnails.
    const std::vector<int>& pages() const { return pages_; }

    /// The upright samples as grey or BGR, of any depth; empty for a page that Qt reads rightly.
    cv::Mat readSamples(int directory) const;

    /// Of the page that was last read: whether it holds numbers, of which the highest are shown as black.
    bool isShownInverted() const;

private:
    Path path_;
    std::shared_ptr<tiff> tiff_;
    std::vector<int> pages_;
};

}  // namespace tapcut
