#include "core/nn/token_grid.h"

namespace tapcut::nn {

std::vector<Window> TokenGrid::windows(int size, bool pooled) const {
    const int across = (width() + size - 1) / size;
    std::vector<Window> result(static_cast<size_t>(across) * ((height() + size - 1) / size));
    for (int token = 0; token < tokens(); ++token) {
        const Place place = placeOf(token);
        Window& window = result[place.y / size * across + place.x / size];
        window.keys.push_back(token);
        if (!pooled || token % 4 == 0) window.queries.push_back(pooled ? token / 4 : token);
    }
    for (Window& window : result) window.padding = size * size - static_cast<int>(window.keys.size());
    return result;
}

}  // namespace tapcut::nn
