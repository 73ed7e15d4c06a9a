#pragma once

#include <cstddef>
#include <memory>

namespace tapcut::nn {

/// Rows of floats in one device's memory; a row is a token. Copies and parts share the memory.
struct Tensor {
    std::shared_ptr<float> memory;
    int rows = 0;
    int width = 0;
    ptrdiff_t stride = 0;

    bool empty() const { return rows == 0; }
    size_t size() const { return static_cast<size_t>(rows) * width; }
    float* row(int index) const { return memory.get() + index * stride; }

    Tensor someRows(int first, int count) const { return {{memory, row(first)}, count, width, stride}; }
    Tensor columns(int first, int count) const { return {{memory, row(0) + first}, rows, count, stride}; }
    /// The same numbers in rows of another width. There must be no gaps between its rows.
    Tensor reshaped(int newWidth) const {
        return {memory, static_cast<int>(size() / newWidth), newWidth, newWidth};
    }
};

}  // namespace tapcut::nn
