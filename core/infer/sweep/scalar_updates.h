// The per-site updates for plain floats, on the host or on a CUDA device.
#pragma once

#include <cmath>
#include <cstring>

#include "core/infer/sweep/banded_tables.h"
#include "core/infer/sweep/steps.h"

namespace tapcut::sweep::scalar {

using Real = float;
using Bits = uint32_t;

// Beside arithmetic, these are all that an update asks of a number type.

TAPCUT_INLINE Real load(const float* from) {
    return *from;
}

TAPCUT_INLINE void store(float* to, Real value) {
    *to = value;
}

TAPCUT_INLINE Real minimum(Real a, Real b) {
    return a < b ? a : b;
}

TAPCUT_INLINE Real maximum(Real a, Real b) {
    return a > b ? a : b;
}

TAPCUT_INLINE Real absolute(Real value) {
    return fabsf(value);
}

TAPCUT_INLINE Real ifLess(Real a, Real b, Real then, Real otherwise) {
    return a < b ? then : otherwise;
}

TAPCUT_INLINE Bits toBits(Real value) {
    Bits bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

TAPCUT_INLINE Real fromBits(Bits bits) {
    Real value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

TAPCUT_INLINE Real toReal(Bits integer) {
    return static_cast<Real>(integer);
}

template <int Count>
TAPCUT_INLINE Bits shiftLeft(Bits bits) {
    return bits << Count;
}

template <int Count>
TAPCUT_INLINE Bits shiftRight(Bits bits) {
    return bits >> Count;
}

/// first, first + 1, ... over the lanes.
TAPCUT_INLINE Bits countFrom(uint32_t first) {
    return first;
}

#include "core/infer/sweep/updates.inl"

}  // namespace tapcut::sweep::scalar
