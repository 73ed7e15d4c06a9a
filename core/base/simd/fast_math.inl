// Elementary functions for any number type. Include it inside a namespace that defines Real and Bits, with
// the operations that scalar_updates.h lists. It has no include guard: each SIMD target compiles it again.

/// Absolute error below 4e-6, and never beyond +-1 by more than that.
TAPCUT_INLINE Real fastTanh(Real argument) {
    const Real x = minimum(maximum(argument, -7.1F), 7.1F);
    const Real s = x * x;
    const Real odd = ((s * 3.72882685e-6F + 2.2362457e-3F) * s + 0.122587899F) * s + 1.0F;
    const Real even = ((s * 1.3781346e-4F + 2.08871895e-2F) * s + 0.455910667F) * s + 1.0F;
    return x * odd / even;
}

/// For x <= 0. Relative error below 3e-7 + 1e-7 |x|; arguments below -60 count as -60, which keeps
/// products clear of denormal numbers.
TAPCUT_INLINE Real fastExp(Real x) {
    const Real power = maximum(x, -60.0F) * 1.44269504F;
    const Real shifted = power + 12582912.0F;  // Leaves the nearest integer in the low bits.
    const Real f = power - (shifted - 12582912.0F);
    const Real fraction =
        ((((f * 1.32648118e-3F + 9.67153334e-3F) * f + 5.55073368e-2F) * f + 0.240222418F) * f +
         0.693146978F) *
            f +
        1.0F;
    return fromBits(toBits(fraction) + shiftLeft<23>(toBits(shifted)));
}

/// log((1 + s) / (1 - s)) for |s| <= 1/3, with absolute error below 2e-7.
TAPCUT_INLINE Real logRatioSeries(Real s) {
    const Real t = s * s;
    return s * (((((t * 0.2F + 2.0F / 9) * t + 2.0F / 7) * t + 0.4F) * t + 2.0F / 3) * t + 2.0F);
}

/// For positive normal x. Error below 3e-7 (1 + |log x|).
TAPCUT_INLINE Real fastLog(Real x) {
    const Real exponent = toReal(shiftRight<23>(toBits(x))) - 127.0F;
    const Real mantissa = fromBits((toBits(x) & 0x007fffffU) + 0x3f800000U);
    return exponent * 0.693147181F + logRatioSeries((mantissa - 1.0F) / (mantissa + 1.0F));
}
