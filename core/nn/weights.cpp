#include "core/nn/weights.h"

#include <functional>
#include <numeric>

namespace tapcut::nn {

OwnedMatrix stacked(const std::vector<Matrix>& matrices) {
    OwnedMatrix result{matrices.front().inputs, {}, {}};
    for (const Matrix& matrix : matrices) {
        result.weights.insert(result.weights.end(), matrix.weights,
                              matrix.weights + matrix.outputs * matrix.inputs);
        result.biases.insert(result.biases.end(), matrix.biases, matrix.biases + matrix.outputs);
    }
    return result;
}

OwnedMatrix composed(const Matrix& first, const Matrix& second) {
    OwnedMatrix result{first.inputs,
                       std::vector<float>(second.outputs * first.inputs),
                       {second.biases, second.biases + second.outputs}};
    for (int output = 0; output < second.outputs; ++output) {
        for (int middle = 0; middle < first.outputs; ++middle) {
            const float factor = second.weights[output * second.inputs + middle];
            result.biases[output] += factor * first.biases[middle];
            for (int input = 0; input < first.inputs; ++input)
                result.weights[output * first.inputs + input] +=
                    factor * first.weights[middle * first.inputs + input];
        }
    }
    return result;
}

Matrix LayerSource::matrix(const std::string& name, const Shape& shape) const {
    return {shape[0], std::accumulate(shape.begin() + 1, shape.end(), 1, std::multiplies()),
            find(name + ".weight", shape), find(name + ".bias", {shape[0]})};
}

Norm LayerSource::norm(const std::string& name, int width, float epsilon) const {
    return {operators.upload(1, width, find(name + ".weight", {width})),
            operators.upload(1, width, find(name + ".bias", {width})), epsilon};
}

Steps LayerSource::perceptron(const std::string& name, const std::vector<int>& widths,
                              Activation activation) const {
    Steps steps{linear(name + ".proj_in", widths[0], widths[1])};
    for (size_t layer = 1; layer + 1 < widths.size(); ++layer) {
        const std::string part =
            layer + 2 == widths.size() ? ".proj_out" : ".layers." + std::to_string(layer - 1);
        steps = steps + Steps{activation, linear(name + part, widths[layer], widths[layer + 1])};
    }
    return steps;
}

}  // namespace tapcut::nn
