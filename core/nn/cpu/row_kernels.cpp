#include "core/nn/cpu/row_kernels.h"

#include <algorithm>
#include <cmath>

#include "core/base/simd/kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/nn/cpu/row_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tapcut::nn {
namespace HWY_NAMESPACE {

#include "core/base/simd/number.inl"
// Only the sums and extremes are written in vectors. The compiler finds those of the other loops.

TAPCUT_INLINE float sumOfLanes(Real value) {
    return hn::GetLane(hn::SumOfLanes(FloatTag(), value.raw));
}

TAPCUT_INLINE float sumOf(const float* values, int count) {
    Real lanes = 0.0F;
    int i = 0;
    for (; i + kLanes <= count; i += kLanes) lanes = lanes + load(values + i);
    float sum = sumOfLanes(lanes);
    for (; i < count; ++i) sum += values[i];
    return sum;
}

TAPCUT_INLINE float dotOf(const float* a, const float* b, int count) {
    Real lanes = 0.0F;
    int i = 0;
    for (; i + kLanes <= count; i += kLanes) lanes = lanes + load(a + i) * load(b + i);
    float sum = sumOfLanes(lanes);
    for (; i < count; ++i) sum += a[i] * b[i];
    return sum;
}

TAPCUT_INLINE void findRange(const float* values, int count, float& lowest, float& highest) {
    Real low = values[0];
    Real high = low;
    int i = 0;
    for (; i + kLanes <= count; i += kLanes) {
        low = minimum(low, load(values + i));
        high = maximum(high, load(values + i));
    }
    for (; i < count; ++i) {
        low = minimum(low, values[i]);
        high = maximum(high, values[i]);
    }
    lowest = -largestLane(0.0F - low);
    highest = largestLane(high);
}

TAPCUT_INLINE Real gelu(Real x) {
    const Real t = minimum(maximum(x, -4.2F), 4.2F);
    const Real s = t * t;
    const Real high = ((s * -9.020656506e-10F + 7.943422292e-8F) * s - 3.038489070e-6F) * s + 6.689834439e-5F;
    const Real series =
        (((high * s - 9.507143549e-4F) * s + 9.298450988e-3F) * s - 6.552860054e-2F) * s + 0.3984661045F;
    return maximum(x, -4.2F) * (t * series + 0.5F);
}

void normaliseRowsOnTarget(float* __restrict rows, int count, int width, const float* scale,
                           const float* shift, float epsilon) {
    const float share = 1.0F / static_cast<float>(width);
    for (; count > 0; --count, rows += width) {
        const float mean = sumOf(rows, width) * share;
        for (int i = 0; i < width; ++i) rows[i] -= mean;
        const float factor = 1 / std::sqrt(dotOf(rows, rows, width) * share + epsilon);
        for (int i = 0; i < width; ++i) rows[i] = rows[i] * factor * scale[i] + shift[i];
    }
}

void applyGeluOnTarget(float* values, size_t count) {
    size_t i = 0;
    TAPCUT_UNROLL
    for (; i + kLanes <= count; i += kLanes) store(values + i, gelu(load(values + i)));
    for (; i < count; ++i) values[i] = hn::GetLane(gelu(values[i]).raw);
}

void applyReluOnTarget(float* values, size_t count) {
    for (size_t i = 0; i < count; ++i) values[i] = values[i] > 0 ? values[i] : 0;
}

void addToRowsOnTarget(float* __restrict rows, int count, int width, const float* term) {
    for (; count > 0; --count, rows += width) {
        for (int i = 0; i < width; ++i) rows[i] += term[i];
    }
}

void dotRowsOnTarget(const float* rows, int count, int width, const float* vectors, int vectorCount,
                     float* out) {
    for (; count > 0; --count, rows += width) {
        for (ptrdiff_t vector = 0; vector < vectorCount; ++vector)
            *out++ = dotOf(rows, vectors + vector * width, width);
    }
}

float quantiseWeightsOnTarget(const float* weights, int count, int8_t* __restrict out, float& sum) {
    float lowest = 0;
    float highest = 0;
    findRange(weights, count, lowest, highest);
    const float step = std::max({-lowest, highest, 1e-20F}) / 63;
    const float inverse = 1 / step;
    int total = 0;
    for (int i = 0; i < count; ++i) {
        const int level = static_cast<int>(weights[i] * inverse + 64.5F) - 64;
        out[i] = static_cast<int8_t>(level);
        total += level;
    }
    sum = static_cast<float>(total) * step;
    return step;
}

void quantiseRowsOnTarget(const float* rows, int count, int width, uint8_t* __restrict out,
                          RowScale* scales) {
    for (; count > 0; --count, rows += width, out += width) {
        float lowest = 0;
        float highest = 0;
        findRange(rows, width, lowest, highest);
        const float step = std::max(highest - lowest, 1e-20F) / 255;
        const float inverse = 1 / step;
        for (int i = 0; i < width; ++i)
            // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative, and lround does not vectorise.
            out[i] = static_cast<uint8_t>(static_cast<int>((rows[i] - lowest) * inverse + 0.5F));
        *scales++ = {lowest, step};
    }
}

void dequantiseRowsOnTarget(const int32_t* sums, int count, int width, const RowScale* rows,
                            OutputScales outputs, float* __restrict out) {
    for (; count > 0; --count, sums += width, out += width) {
        const RowScale row = *rows++;
        for (int i = 0; i < width; ++i)
            out[i] = static_cast<float>(sums[i]) * row.step * outputs.steps[i] +
                     (row.offset * outputs.sums[i] + outputs.biases[i]);
    }
}

}  // namespace HWY_NAMESPACE
}  // namespace tapcut::nn
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tapcut::nn {

HWY_EXPORT(normaliseRowsOnTarget);
void normaliseRows(float* rows, int count, int width, const float* scale, const float* shift, float epsilon) {
    HWY_DYNAMIC_DISPATCH(normaliseRowsOnTarget)(rows, count, width, scale, shift, epsilon);
}

HWY_EXPORT(applyGeluOnTarget);
void applyGelu(float* values, size_t count) {
    HWY_DYNAMIC_DISPATCH(applyGeluOnTarget)(values, count);
}

HWY_EXPORT(applyReluOnTarget);
void applyRelu(float* values, size_t count) {
    HWY_DYNAMIC_DISPATCH(applyReluOnTarget)(values, count);
}

HWY_EXPORT(addToRowsOnTarget);
void addToRows(float* rows, int count, int width, const float* term) {
    HWY_DYNAMIC_DISPATCH(addToRowsOnTarget)(rows, count, width, term);
}

HWY_EXPORT(dotRowsOnTarget);
void dotRows(const float* rows, int count, int width, const float* vectors, int vectorCount, float* out) {
    HWY_DYNAMIC_DISPATCH(dotRowsOnTarget)(rows, count, width, vectors, vectorCount, out);
}

HWY_EXPORT(quantiseWeightsOnTarget);
float quantiseWeights(const float* weights, int count, int8_t* out, float& sum) {
    return HWY_DYNAMIC_DISPATCH(quantiseWeightsOnTarget)(weights, count, out, sum);
}

HWY_EXPORT(quantiseRowsOnTarget);
void quantiseRows(const float* rows, int count, int width, uint8_t* out, RowScale* scales) {
    HWY_DYNAMIC_DISPATCH(quantiseRowsOnTarget)(rows, count, width, out, scales);
}

HWY_EXPORT(dequantiseRowsOnTarget);
void dequantiseRows(const int32_t* sums, int count, int width, const RowScale* rows, OutputScales outputs,
                    float* out) {
    HWY_DYNAMIC_DISPATCH(dequantiseRowsOnTarget)(sums, count, width, rows, outputs, out);
}

}  // namespace tapcut::nn
#endif
