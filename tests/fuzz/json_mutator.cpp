// Changing bytes at random seldom leaves JSON valid, so most changes here are to one value of the document.
#include <random>

#include "core/io/files/json_file.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t capacity);

namespace tapcut {
namespace {

Json& anyValueIn(Json& json, std::minstd_rand& random) {
    if (!json.is_structured() || json.empty() || random() % 12 == 0) return json;
    return anyValueIn(*std::next(json.begin(), static_cast<int>(random() % json.size())), random);
}

void change(Json& document, std::minstd_rand& random) {
    static const Json extremes = Json::parse(
        "[0, 1, -1, 0.5, 255, 256, 65536, 1e5, -1e5, 1e6, 1e-30, 1e30, -1e300, 2147483647, -2147483648, "
        "4294967297, 9223372036854775807, null, true, \"\", \"..\", [], {}, [[]]]");
    Json& value = anyValueIn(document, random);
    const auto way = random() % 8;
    if (way == 0) {
        value = extremes[random() % extremes.size()];
    } else if (way == 1) {
        value = Json(anyValueIn(document, random));
    } else if (value.is_number()) {
        value = value.get<double>() + static_cast<double>(random() % 41) - 20;
        if (way == 2) value = extremes[random() % extremes.size()];
    } else if (value.is_string()) {
        auto& letters = value.get_ref<std::string&>();
        const size_t size = letters.size();
        letters.resize(size + 8);
        letters.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(letters.data()), size, letters.size()));
    } else if (value.is_structured() && !value.empty()) {
        const auto child = std::next(value.begin(), static_cast<int>(random() % value.size()));
        if (value.is_array() && way > 4) return value.push_back(Json(*child));
        value.erase(child);
    }
}

}  // namespace
}  // namespace tapcut

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t capacity, unsigned seed) {
    std::minstd_rand random(seed);
    if (random() % 4 == 0 || std::count(data, data + size, '[') > 500)
        return LLVMFuzzerMutate(data, size, capacity);
    tapcut::Json document = tapcut::Json::parse(data, data + size, nullptr, false);
    if (!document.is_object()) return LLVMFuzzerMutate(data, size, capacity);
    tapcut::change(document, random);
    return tapcut::dumped(document).copy(reinterpret_cast<char*>(data), capacity);
}
