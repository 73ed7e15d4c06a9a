#pragma once

#include <nlohmann/json.hpp>

#include "core/io/files/files.h"

namespace tapcut {

using Json = nlohmann::ordered_json;

inline constexpr int kDeepestJson = 64;

/// Throws Error if brackets nest beyond the limit, which copying the value could not survive.
void requireShallow(const Bytes& json);

/// Runs work(), and names the file in any complaint of the parser, the accessors or the work itself.
template <class Work>
auto namingJson(const Path& path, const char* what, const char* remedy, Work work) {
    try {
        return naming(path, work);
    } catch (const Json::exception& error) {
        const std::string cause = error.what();
        throw FileError(path, "is damaged or is not ", what, " (", cause.substr(cause.find(' ') + 1, 120),
                        "). ", remedy);
    }
}

template <class Read>
auto readJson(const Path& path, const Bytes& bytes, const char* what, const char* remedy, Read read) {
    return namingJson(path, what, remedy, [&] {
        requireShallow(bytes);
        return read(Json::parse(bytes.begin(), bytes.end()));
    });
}

inline std::string dumped(const Json& json, int indent = -1) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace tapcut
