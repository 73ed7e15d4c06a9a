#pragma once

#include "core/nn/operators.h"

namespace tapcut::nn {

/// One head's attention for `count` of a window's queries, from `first`. The head's width is a multiple of 4.
void attendHead(const Attention& attention, const Window& window, int head, int first, int count,
                const Tensor& output);

}  // namespace tapcut::nn
