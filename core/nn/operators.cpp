#include "core/nn/operators.h"

namespace tapcut::nn {

int widthAfter(const Step& step, int width) {
    if (const Linear* linear = std::get_if<Linear>(&step))
        return width / (*linear)->inputs * (*linear)->outputs;
    if (const Dot* dot = std::get_if<Dot>(&step)) return width / dot->vectors.width * dot->vectors.rows;
    return width;
}

Tensor Operators::apply(const Tensor& input, const Steps& steps) const {
    int width = input.width;
    for (const Step& step : steps) width = widthAfter(step, width);
    Tensor output = allocate(input.rows, width);
    applyInto(output, input, steps);
    return output;
}

Steps operator+(Steps first, const Steps& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

}  // namespace tapcut::nn
