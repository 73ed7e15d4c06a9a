// A dense row-major grid. It is free of OpenCV, so that the solvers and gpu/ build without it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace tapcut {

template <class T>
class Plane {
public:
    Plane() = default;
    Plane(int width, int height, T value = T())
        : width_(width), height_(height), values_(static_cast<size_t>(width) * height, value) {}

    int width() const { return width_; }
    int height() const { return height_; }
    size_t size() const { return values_.size(); }
    bool empty() const { return values_.empty(); }
    bool contains(int x, int y) const { return x >= 0 && y >= 0 && x < width_ && y < height_; }

    T* row(int y) { return values_.data() + static_cast<size_t>(y) * width_; }
    const T* row(int y) const { return values_.data() + static_cast<size_t>(y) * width_; }
    T& operator()(int x, int y) { return row(y)[x]; }
    const T& operator()(int x, int y) const { return row(y)[x]; }
    T& operator[](size_t index) { return values_[index]; }
    const T& operator[](size_t index) const { return values_[index]; }

    auto begin() { return values_.begin(); }
    auto end() { return values_.end(); }
    auto begin() const { return values_.begin(); }
    auto end() const { return values_.end(); }

    bool operator==(const Plane& other) const { return width_ == other.width_ && values_ == other.values_; }

private:
    int width_ = 0;
    int height_ = 0;
    std::vector<T> values_;
};

}  // namespace tapcut
