#include "core/nn/cpu/cpu_operators.h"

#include <hwy/targets.h>

#include <algorithm>
#include <numeric>
#include <optional>

#include "core/base/parallel.h"
#include "core/nn/cpu/attention_kernel.h"
#include "core/nn/cpu/matrix_product.h"
#include "core/nn/cpu/row_kernels.h"

namespace tapcut::nn {
namespace {

constexpr int kBlockRows = 64;  // They go through all of their steps while they are in the cache.
constexpr int kFewRows = 8;
constexpr int kQueriesPerTask = 240;
constexpr int kTokensPerPiece = 512;

int partsOf(int count, int each) {
    return (count + each - 1) / each;
}

/// A thread's own memory. No step starts a parallel loop, so nothing else can run while it is in use.
template <class T, int Slot>
T* scratch(size_t count) {
    constexpr size_t kAlignment = 64;
    thread_local std::vector<T> memory;
    memory.resize(std::max(memory.size(), count + kAlignment));
    return memory.data() + -reinterpret_cast<uintptr_t>(memory.data()) % kAlignment / sizeof(T);
}

class CpuMatrix : public PackedMatrix {
public:
    CpuMatrix(const Matrix& matrix, Precision precision, int rowsAtOnce)
        : rowsAtOnce_(rowsAtOnce), biases_(matrix.biases, matrix.biases + matrix.outputs) {
        outputs = matrix.outputs;
        inputs = matrix.inputs;
        if (precision == Precision::Float) {
            product_.emplace(rowsAtOnce, inputs, outputs, matrix.weights);
            return;
        }
        auto* levels = scratch<int8_t, 0>(static_cast<size_t>(outputs) * inputs);
        sums_.resize(outputs);
        for (ptrdiff_t output = 0; output < outputs; ++output)
            steps_.push_back(quantiseWeights(matrix.weights + output * inputs, inputs,
                                             levels + output * inputs, sums_[output]));
        product_.emplace(rowsAtOnce, inputs, outputs, levels);
    }

    /// Both sides have room for a whole number of blocks.
    void multiply(float* from, int rows, float* to) const {
        for (; rows > 0; rows -= rowsAtOnce_, from += rowsAtOnce_ * inputs, to += rowsAtOnce_ * outputs) {
            const int count = std::min(rows, rowsAtOnce_);
            if (steps_.empty()) {
                // What lies beyond the rows could be denormal, and slow.
                std::fill(from + count * inputs, from + rowsAtOnce_ * inputs, 0.0F);
                product_->multiply(from, to);
                addToRows(to, count, outputs, biases_.data());
                continue;
            }
            auto* bytes = scratch<uint8_t, 0>(rowsAtOnce_ * inputs);
            auto* sums = scratch<int32_t, 0>(rowsAtOnce_ * outputs);
            RowScale scales[kBlockRows];
            quantiseRows(from, count, inputs, bytes, scales);
            product_->multiply(bytes, sums);
            dequantiseRows(sums, count, outputs, scales, {steps_.data(), sums_.data(), biases_.data()}, to);
        }
    }

private:
    int rowsAtOnce_;
    std::vector<float> biases_;
    std::vector<float> steps_;  ///< Empty for floats.
    std::vector<float> sums_;
    std::optional<MatrixProduct> product_;
};

/// Some rows on their way through the steps.
struct Block {
    int first;
    int rows;
    int width;
    float* values;
    float* spare;

    int parts(int partWidth) const { return rows * (width / partWidth); }

    void operator()(const Linear& linear) {
        static_cast<const CpuMatrix&>(*linear).multiply(values, parts(linear->inputs), spare);
        std::swap(values, spare);
    }
    void operator()(const Dot& dot) {
        const Tensor& vectors = dot.vectors;
        dotRows(values, parts(vectors.width), vectors.width, vectors.row(0), vectors.rows, spare);
        std::swap(values, spare);
    }
    void operator()(const Norm& norm) const {
        normaliseRows(values, parts(norm.scale.width), norm.scale.width, norm.scale.row(0), norm.shift.row(0),
                      norm.epsilon);
    }
    void operator()(Activation activation) const {
        (activation == Activation::Gelu ? applyGelu : applyRelu)(values, parts(1));
    }
    void operator()(const Add& add) const {
        const Tensor& term = add.term;
        for (int row = 0; row < rows; ++row)
            addToRows(values + row * width, width / term.width, term.width,
                      term.row(term.rows == 1 ? 0 : first + row));
    }
};

class CpuOperators : public Operators {
public:
    std::string name() const override {
        return hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()) + MatrixProduct::version();
    }

    Tensor allocate(int rows, int width) const override {
        return {{new float[static_cast<size_t>(rows) * width], std::default_delete<float[]>()},
                rows,
                width,
                width};
    }

    Tensor upload(int rows, int width, const float* values) const override {
        Tensor tensor = allocate(rows, width);
        std::copy_n(values, tensor.size(), tensor.row(0));
        return tensor;
    }

    std::vector<float> download(const Tensor& tensor) const override {
        std::vector<float> values;
        values.reserve(tensor.size());
        for (int row = 0; row < tensor.rows; ++row)
            values.insert(values.end(), tensor.row(row), tensor.row(row) + tensor.width);
        return values;
    }

    Linear pack(const Matrix& matrix, Precision precision, bool fewRows) const override {
        return std::make_shared<CpuMatrix>(matrix, precision, fewRows ? kFewRows : kBlockRows);
    }

    void applyInto(const Tensor& output, const Tensor& input, const Steps& steps) const override {
        size_t widest = input.width;
        for (int width = input.width; const Step& step : steps)
            widest = std::max<size_t>(widest, width = widthAfter(step, width));
        parallelFor(partsOf(input.rows, kBlockRows), [&](int index) {
            Block block{index * kBlockRows, std::min(kBlockRows, input.rows - index * kBlockRows),
                        input.width, scratch<float, 0>(kBlockRows * widest),
                        scratch<float, 1>(kBlockRows * widest)};
            for (int row = 0; row < block.rows; ++row)
                std::copy_n(input.row(block.first + row), block.width, block.values + row * block.width);
            for (const Step& step : steps) {
                std::visit(block, step);
                block.width = widthAfter(step, block.width);
            }
            for (int row = 0; row < block.rows; ++row)
                std::copy_n(block.values + row * block.width, block.width, output.row(block.first + row));
        });
    }

    Tensor attend(const Attention& attention) const override {
        std::vector<Window> all;
        if (attention.windows == nullptr) {
            Window& window = all.emplace_back(
                Window{std::vector<int>(attention.queries.rows), std::vector<int>(attention.keys.rows)});
            for (std::vector<int>* rows : {&window.queries, &window.keys})
                std::iota(rows->begin(), rows->end(), 0);
        }
        struct Task {
            const Window* window;
            int head;
            int first;
        };
        std::vector<Task> tasks;
        for (const Window& window : attention.windows != nullptr ? *attention.windows : all) {
            for (int head = 0; head < attention.heads; ++head) {
                for (int first = 0; first < std::ssize(window.queries); first += kQueriesPerTask)
                    tasks.push_back({&window, head, first});
            }
        }
        Tensor output = allocate(attention.queries.rows, attention.queries.width);
        parallelFor(static_cast<int>(tasks.size()), [&](int index) {
            const auto [window, head, first] = tasks[index];
            attendHead(attention, *window, head, first,
                       std::min(kQueriesPerTask, static_cast<int>(window->queries.size()) - first), output);
        });
        return output;
    }

    Tensor pool(const Tensor& input) const override {
        Tensor output = allocate(input.rows / 4, input.width);
        for (int row = 0; row < output.rows; ++row) {
            float* __restrict to = output.row(row);
            const float* from = input.row(4 * row);
            const ptrdiff_t next = input.stride;
            for (int i = 0; i < input.width; ++i)
                to[i] = std::max(std::max(from[i], from[i + next]),
                                 std::max(from[i + 2 * next], from[i + 3 * next]));
        }
        return output;
    }

    void inPieces(int count, int tokens, const std::function<void(int, int)>& work) const override {
        const int each = partsOf(kTokensPerPiece, tokens);
        parallelFor(partsOf(count, each),
                    [&](int piece) { work(piece * each, std::min(each, count - piece * each)); });
    }
};

}  // namespace

const Operators& cpuOperators() {
    static const CpuOperators operators;
    return operators;
}

}  // namespace tapcut::nn
