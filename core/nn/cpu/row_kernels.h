// The arithmetic between matrix products, on rows that follow each other without gaps.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tapcut::nn {

/// A quantised row stands for `offset + step * byte`.
struct RowScale {
    float offset;
    float step;
};

/// For each output of a quantised matrix.
struct OutputScales {
    const float* steps;
    const float* sums;  ///< Of its weights.
    const float* biases;
};

void normaliseRows(float* rows, int count, int width, const float* scale, const float* shift, float epsilon);
/// Within 1e-4 of the exact function, which uses erf.
void applyGelu(float* values, size_t count);
void applyRelu(float* values, size_t count);
void addToRows(float* rows, int count, int width, const float* term);
void dotRows(const float* rows, int count, int width, const float* vectors, int vectorCount, float* out);

/// To -63..63, so that a pair of products with bytes fits 16 bits, as AVX2 needs. Returns the step.
float quantiseWeights(const float* weights, int count, int8_t* out, float& sum);
void quantiseRows(const float* rows, int count, int width, uint8_t* out, RowScale* scales);
void dequantiseRows(const int32_t* sums, int count, int width, const RowScale* rows, OutputScales outputs,
                    float* out);

}  // namespace tapcut::nn
