// All that the networks ask of a device. The results never depend on the number of threads.
#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "core/nn/tensor.h"

namespace tapcut::nn {

enum class Precision {
    Float,
    Integer,  ///< Seven-bit weights, scaled per output, and eight-bit inputs, scaled per row.
};

/// A matrix and its biases in the host's memory: `inputs` weights for each output.
struct Matrix {
    int outputs = 0;
    int inputs = 0;
    const float* weights = nullptr;
    const float* biases = nullptr;
};

/// A matrix in the form that its device multiplies fastest.
struct PackedMatrix {
    virtual ~PackedMatrix() = default;

    int outputs = 0;
    int inputs = 0;
};

// The steps that work on each row by itself. Where a step is narrower than the row, it is applied to each
// part of the row in turn, which is how small convolutions are written.
using Linear = std::shared_ptr<const PackedMatrix>;
struct Norm {
    Tensor scale;
    Tensor shift;
    float epsilon = 0;
};
enum class Activation { Gelu, Relu };
struct Add {
    Tensor term;  ///< A row for each row, or one for all.
};
struct Dot {
    Tensor vectors;  ///< Gives the product with each of its rows.
};

using Step = std::variant<Linear, Norm, Activation, Add, Dot>;
using Steps = std::vector<Step>;

int widthAfter(const Step& step, int width);

/// Rows that attend to each other.
struct Window {
    std::vector<int> queries;
    std::vector<int> keys;
    int padding = 0;  ///< Further keys, beyond the edge of the image.
};

struct Attention {
    Tensor queries;
    Tensor keys;
    Tensor values;
    int heads = 1;
    const std::vector<Window>* windows = nullptr;  ///< Without them every query sees every key.
    Tensor paddingKey;
    Tensor paddingValue;
};

/// Safe to use from several threads.
class Operators {
public:
    virtual ~Operators() = default;

    /// Two devices of one name give the same numbers.
    virtual std::string name() const = 0;

    virtual Tensor allocate(int rows, int width) const = 0;
    virtual Tensor upload(int rows, int width, const float* values) const = 0;
    virtual std::vector<float> download(const Tensor& tensor) const = 0;
    /// `fewRows` says that it will see a dozen rows at a time, and not an image's thousands.
    virtual Linear pack(const Matrix& matrix, Precision precision, bool fewRows) const = 0;

    virtual void applyInto(const Tensor& output, const Tensor& input, const Steps& steps) const = 0;
    /// Scaled dot-product attention. Each head has a run of the columns.
    virtual Tensor attend(const Attention& attention) const = 0;
    /// The largest of every four rows.
    virtual Tensor pool(const Tensor& input) const = 0;
    /// Divides work on `count` independent items of this many tokens as suits the device's cache.
    virtual void inPieces(int count, int tokens,
                          const std::function<void(int first, int count)>& work) const = 0;

    Tensor apply(const Tensor& input, const Steps& steps) const;
};

/// The first steps, and then the second.
Steps operator+(Steps first, const Steps& second);

}  // namespace tapcut::nn
