#include "core/io/images/tiff_stream.h"

namespace tapcut {

TiffStream::TiffStream(const Path& path, uint64_t offset)
    : file_(path, std::ios::binary | std::ios::ate), size_(file_.tellg()) {
    // The byte order, then 42 and an offset of four bytes, or 43 and, after four more, one of eight.
    Bytes start(8, 0);
    read(start.data(), std::ssize(start));
    const bool bigEndian = start[0] == 'M';
    const int length = start[bigEndian ? 3 : 2] == 43 ? 8 : 4;
    header_ = start.substr(0, length);
    for (int index = 0; index < length; ++index)
        header_ += static_cast<char>(offset >> 8 * (bigEndian ? length - 1 - index : index));
    position_ = 0;
}

int64_t TiffStream::read(char* data, int64_t length) {
    file_.clear();
    const int64_t count = file_.seekg(position_).read(data, length).gcount();
    if (count > 0 && position_ < std::ssize(header_)) header_.copy(data, count, position_);
    position_ += count;
    return count;
}

}  // namespace tapcut
