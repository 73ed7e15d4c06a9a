#include "core/io/files/json_file.h"

namespace tapcut {

void requireShallow(const Bytes& json) {
    int depth = 0;
    bool quoted = false;
    for (size_t at = 0; at < json.size(); ++at) {
        const char letter = json[at];
        if (quoted && letter == '\\') ++at;
        if (letter == '"') quoted = !quoted;
        if (!quoted && (letter == ']' || letter == '}')) --depth;
        if (!quoted && (letter == '[' || letter == '{') && ++depth > kDeepestJson) {
            throw Error(text("Its brackets nest more than ", kDeepestJson,
                             " deep, so it is damaged. Export it again."));
        }
    }
}

}  // namespace tapcut
