// Include it inside a namespace that defines Real. It has no include guard: each SIMD target compiles it.

TAPCUT_INLINE Real componentLogDensity(const Gaussian& gaussian, Real blue, Real green, Real red) {
    const Real b = blue - gaussian.mean[0];
    const Real g = green - gaussian.mean[1];
    const Real r = red - gaussian.mean[2];
    const std::array<float, 6>& l = gaussian.whitening;
    const Real first = b * l[0];
    const Real second = b * l[1] + g * l[2];
    const Real third = b * l[3] + g * l[4] + r * l[5];
    return gaussian.logScale - first * first - second * second - third * third;
}
