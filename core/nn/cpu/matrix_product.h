#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace tapcut::nn {

/// oneDNN's product of a fixed number of rows with weights that are packed once. It runs on the calling
/// thread alone, so the process has one pool, and sums have one order.
class MatrixProduct {
public:
    /// `weights` has `inputs` numbers for each output. Floats take and give floats; signed bytes take
    /// unsigned ones, and give 32-bit sums.
    MatrixProduct(int rows, int inputs, int outputs, const float* weights);
    MatrixProduct(int rows, int inputs, int outputs, const int8_t* weights);

    void multiply(const void* from, void* to) const;

    /// Of the library, with the instructions that it uses here.
    static std::string version();

private:
    struct Plan;

    std::shared_ptr<const Plan> plan_;
};

}  // namespace tapcut::nn
