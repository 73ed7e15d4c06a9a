#pragma once

#include <map>
#include <string_view>

#include "core/nn/weights.h"

namespace tapcut::nn {

/// The arrays of a safetensors file. It points into the bytes, which must outlive it and be aligned for
/// floats.
class Safetensors : public Weights {
public:
    /// Throws Error if the header is damaged, or claims more than the bytes hold.
    explicit Safetensors(std::string_view bytes);

    const float* find(const std::string& name, const Shape& shape) const override;

    /// Calls visit(name, shape) for each array.
    template <class Visit>
    void forEach(Visit visit) const {
        for (const auto& [name, entry] : entries_) visit(name, entry.shape);
    }

private:
    struct Entry {
        std::string type;
        Shape shape;
        std::string_view bytes;
    };

    std::map<std::string, Entry> entries_;
};

}  // namespace tapcut::nn
