#include "core/nn/safetensors.h"

#include <climits>
#include <cstring>
#include <nlohmann/json.hpp>

#include "core/base/error.h"

namespace tapcut::nn {
namespace {

void require(bool condition, const std::string& cause) {
    if (!condition)
        throw Error(text("is damaged or is not a safetensors file (", cause, "). Download it again."));
}

std::string describe(const Shape& shape) {
    return nlohmann::json(shape).dump();
}

}  // namespace

Safetensors::Safetensors(std::string_view bytes) {
    uint64_t length = 0;
    require(bytes.size() >= sizeof length, "it is cut short");
    std::memcpy(&length, bytes.data(), sizeof length);
    bytes.remove_prefix(sizeof length);
    require(length <= bytes.size(), "its header is cut short");
    const nlohmann::json header = nlohmann::json::parse(bytes.substr(0, length), nullptr, false);
    bytes.remove_prefix(length);
    require(header.is_object(), "its header is not a JSON object");
    const auto counts = [](const nlohmann::json& entry, const char* key, uint64_t most) {
        return entry.contains(key) && entry[key].is_array() &&
               std::ranges::all_of(entry[key], [&](const nlohmann::json& count) {
                   return count.is_number_unsigned() && count.get<uint64_t>() <= most;
               });
    };
    for (const auto& [name, entry] : header.items()) {
        if (name == "__metadata__") continue;
        require(entry.contains("dtype") && entry["dtype"].is_string() && counts(entry, "shape", INT_MAX) &&
                    counts(entry, "data_offsets", UINT64_MAX),
                text("\"", name, "\" is not described"));
        const auto range = entry["data_offsets"].get<std::vector<uint64_t>>();
        require(range.size() == 2 && range[0] <= range[1] && range[1] <= bytes.size(),
                text("\"", name, "\" is cut short"));
        entries_[name] = {entry["dtype"], entry["shape"], bytes.substr(range[0], range[1] - range[0])};
    }
}

const float* Safetensors::find(const std::string& name, const Shape& shape) const {
    const char* remedy = ". Use the publisher's model.safetensors with its own config.json.";
    const auto found = entries_.find(name);
    if (found == entries_.end()) throw Error(text("has no array named \"", name, "\"", remedy));
    const Entry& entry = found->second;
    if (entry.type != "F32" || entry.shape != shape)
        throw Error(text("holds \"", name, "\" as ", entry.type, describe(entry.shape), ", and not as F32",
                         describe(shape), remedy));
    double size = sizeof(float);
    for (const int extent : shape) size = std::min(size * extent, 1e30);
    require(size == static_cast<double>(entry.bytes.size()), text("\"", name, "\" has the wrong length"));
    require(reinterpret_cast<uintptr_t>(entry.bytes.data()) % alignof(float) == 0,
            text("\"", name, "\" is not aligned"));
    return reinterpret_cast<const float*>(entry.bytes.data());
}

}  // namespace tapcut::nn
