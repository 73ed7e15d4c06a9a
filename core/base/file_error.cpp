#include "core/base/file_error.h"

#include <opencv2/core.hpp>

namespace tapcut {

void rethrowNaming(const Path& path) {
    constexpr const char* kNoMemory = "Memory ran out. Use a smaller image, or allow more memory.";
    try {
        throw;
    } catch (const Error& error) {
        if (typeid(error) != typeid(Error)) throw;
        throw FileError(path, error.what());
    } catch (const std::bad_alloc&) {
        throw FileError(path, kNoMemory);
    } catch (const cv::Exception& error) {
        if (error.code == cv::Error::StsNoMem) throw FileError(path, kNoMemory);
        throw FileError(path, "cannot be processed (", error.err, "). Crop it or scale it down.");
    }
}

}  // namespace tapcut
