#pragma once

#include <string>
#include <vector>

#include "core/nn/operators.h"

namespace tapcut::nn {

using Shape = std::vector<int>;

/// A network's named arrays, in the host's memory.
class Weights {
public:
    virtual ~Weights() = default;

    /// Throws Error if there is none of this name and shape.
    virtual const float* find(const std::string& name, const Shape& shape) const = 0;
};

/// A matrix that is put together from others before it is packed.
struct OwnedMatrix {
    int inputs = 0;
    std::vector<float> weights;
    std::vector<float> biases;

    Matrix view() const { return {static_cast<int>(biases.size()), inputs, weights.data(), biases.data()}; }
};

/// One matrix with the outputs of all of these.
OwnedMatrix stacked(const std::vector<Matrix>& matrices);

/// The matrix that does what `first` and then `second` do.
OwnedMatrix composed(const Matrix& first, const Matrix& second);

/// Makes steps from the weights whose names begin alike.
struct LayerSource {
    const Operators& operators;
    const Weights& weights;
    std::string prefix;
    Precision precision = Precision::Float;
    bool fewRows = false;

    LayerSource operator/(const std::string& part) const {
        return {operators, weights, prefix + part + ".", precision, fewRows};
    }

    const float* find(const std::string& name, const Shape& shape) const {
        return weights.find(prefix + name, shape);
    }
    /// `shape` begins with the outputs. A convolution's inputs are its channels, each with all of its pixels.
    Matrix matrix(const std::string& name, const Shape& shape) const;
    Linear pack(const Matrix& matrix) const { return operators.pack(matrix, precision, fewRows); }
    Linear linear(const std::string& name, int inputs, int outputs) const {
        return pack(matrix(name, {outputs, inputs}));
    }
    Norm norm(const std::string& name, int width, float epsilon) const;
    /// Linear layers between these widths, with the activation between them.
    Steps perceptron(const std::string& name, const std::vector<int>& widths, Activation activation) const;
};

}  // namespace tapcut::nn
