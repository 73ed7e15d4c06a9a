#pragma once

#include <fstream>

#include "core/io/files/files.h"

namespace tapcut {

/// A TIFF file that seems to begin at one of its pages. Both libtiff and Qt would otherwise walk through all
/// the pages before it, for each page of a stack.
class TiffStream {
public:
    /// `offset` is where the page's directory lies.
    TiffStream(const Path& path, uint64_t offset);

    int64_t size() const { return size_; }
    int64_t position() const { return position_; }
    void seek(int64_t position) { position_ = position; }
    /// Returns how many bytes there were.
    int64_t read(char* data, int64_t length);

private:
    std::ifstream file_;
    int64_t size_;
    int64_t position_ = 0;
    Bytes header_;
};

}  // namespace tapcut
