// The two-label updates, for any number type; docs/mathematics.md has the equations. Include it after
// fast_math.inl. An update returns how far the site moved.

/// The terms of one site's equation. D is the number of directions, and Order is 1 for mean field.
template <int Order, int D>
struct Couplings {
    static constexpr bool kTriangles = Order == 3 && D == 4;

    Real field;
    Real edge[2 * D];
    /// The edges between neighbours: north's three, east's, south's and west's.
    Real rim[kTriangles ? 12 : 1];

    TAPCUT_INLINE void read(const float* site, const Stencil& stencil) {
        field = load(site);
        const float* weights = site + stencil.channel;
        TAPCUT_UNROLL
        for (int d = 0; d < D; ++d) {
            edge[d] = load(weights + d * stencil.channel);
            edge[D + d] = load(weights + d * stencil.channel + stencil.to(D + d, D));
        }
        if constexpr (kTriangles) {
            const float* east = weights + kEast * stencil.channel;
            const float* south = weights + kSouth * stencil.channel;
            const float* southEast = weights + kSouthEast * stencil.channel;
            const float* southWest = weights + kSouthWest * stencil.channel;
            rim[0] = load(east + stencil.to(kNorthWest, D));
            rim[1] = load(east + stencil.to(kNorth, D));
            rim[2] = load(southEast + stencil.to(kNorth, D));
            rim[3] = load(south + stencil.to(kNorthEast, D));
            rim[4] = load(south + stencil.to(kEast, D));
            rim[5] = load(southWest + stencil.to(kEast, D));
            rim[6] = load(east + stencil.to(kSouth, D));
            rim[7] = load(east + stencil.to(kSouthWest, D));
            rim[8] = load(southEast + stencil.to(kWest, D));
            rim[9] = load(south + stencil.to(kWest, D));
            rim[10] = load(south + stencil.to(kNorthWest, D));
            rim[11] = load(southWest + stencil.to(kNorth, D));
        }
    }

    /// The argument of tanh in the equation for m, given the magnetisations at and around `spin`.
    TAPCUT_INLINE Real localField(const float* spin, const Stencil& stencil) const {
        Real pulls[2];  // Two short chains of additions are quicker than one long one.
        Real reaction = 0.0F;
        Real cubic = 0.0F;
        Real soft[2 * D];
        TAPCUT_UNROLL
        for (int n = 0; n < 2 * D; ++n) {
            const Real m = load(spin + stencil.to(n, D));
            const Real pull = edge[n] * m;
            if (n < 2) {
                pulls[n] = n == 0 ? field + pull : pull;
            } else {
                pulls[n % 2] = pulls[n % 2] + pull;
            }
            if constexpr (Order >= 2) {
                soft[n] = edge[n] - pull * m;
                const Real square = edge[n] * soft[n];
                reaction = reaction + square;
                if constexpr (Order == 3) cubic = cubic + square * pull;
            }
        }
        Real total = pulls[0] + pulls[1];
        if constexpr (kTriangles) {
            const Real triangles =
                soft[kNorth] *
                    (rim[0] * soft[kNorthWest] + rim[1] * soft[kNorthEast] + rim[2] * soft[kEast]) +
                soft[kEast] *
                    (rim[3] * soft[kNorthEast] + rim[4] * soft[kSouthEast] + rim[5] * soft[kSouth]) +
                soft[kSouth] *
                    (rim[6] * soft[kSouthEast] + rim[7] * soft[kSouthWest] + rim[8] * soft[kWest]) +
                soft[kWest] *
                    (rim[9] * soft[kSouthWest] + rim[10] * soft[kNorthWest] + rim[11] * soft[kNorth]);
            reaction = reaction + triangles * 2.0F;
        }
        if constexpr (Order >= 2) {
            const Real own = load(spin);
            total = total - own * reaction;
            if constexpr (Order == 3) total = total + (2.0F / 3 - own * own * 2.0F) * cubic;
        }
        return total;
    }

    /// Sites move only part of the way in one sweep, or they would oscillate.
    TAPCUT_INLINE static Real change(Real own, Real local) {
        return fastTanh(local) * spinStep(Order) - own * spinStep(Order);
    }
};

template <int Order, int D>
struct TapUpdate {
    static constexpr bool kSimultaneous = true;

    ptrdiff_t from;  ///< From a site to its current and to its next magnetisation.
    ptrdiff_t to;

    TAPCUT_INLINE Real localField(const float* site, const Stencil& stencil) const {
        Couplings<Order, D> couplings;
        couplings.read(site, stencil);
        return couplings.localField(site + from, stencil);
    }

    TAPCUT_INLINE Real settle(float* site, Real local) const {
        const Real own = load(site + from);
        const Real change = Couplings<Order, D>::change(own, local);
        store(site + to, own + change);
        return absolute(change);
    }
};

/// atanh(tanh(coupling) tanh(cavity)), in a form that stays accurate when both are large.
TAPCUT_INLINE Real spinMessage(Real coupling, Real cavity) {
    const Real j = absolute(coupling);
    const Real c = absolute(cavity);
    const Real far = fastExp((j + c) * -2.0F);
    const Real near = fastExp(absolute(j - c) * -2.0F);
    const Real size = minimum(j, c) + logRatioSeries((far - near) / (far + near + 2.0F)) * 0.5F;
    return fromBits(toBits(size) ^ ((toBits(coupling) ^ toBits(cavity)) & 0x80000000U));
}

template <int D>
struct SpinBeliefUpdate {
    static constexpr bool kSimultaneous = false;

    TAPCUT_INLINE Real operator()(float* data, ptrdiff_t at, const Stencil& stencil, Clock, Scratch) const {
        float* site = data + at;
        float* messages = site + (D + 2) * stencil.channel;
        Couplings<1, D> couplings;
        couplings.read(site, stencil);
        Real incoming[2 * D];
        Real total = couplings.field;
        TAPCUT_UNROLL
        for (int n = 0; n < 2 * D; ++n) {
            incoming[n] = load(messages + (n + D) % (2 * D) * stencil.channel + stencil.to(n, D));
            total = total + incoming[n];
        }
        float* marginal = site + (D + 1) * stencil.channel;
        const Real belief = fastTanh(total);
        Real moved = absolute(belief - load(marginal));
        store(marginal, belief);
        TAPCUT_UNROLL
        for (int n = 0; n < 2 * D; ++n) {
            const Real message = spinMessage(couplings.edge[n], total - incoming[n]);
            moved = maximum(moved, absolute(message - load(messages + n * stencil.channel)));
            store(messages + n * stencil.channel, message);
        }
        return moved;
    }
};

/// Averages the conditional means rather than the samples, which has far less variance.
template <int D>
struct SpinGibbsUpdate {
    static constexpr bool kSimultaneous = false;

    TAPCUT_INLINE Real operator()(float* data, ptrdiff_t at, const Stencil& stencil, Clock clock,
                                  Scratch) const {
        float* site = data + at;
        float* mean = site + (D + 1) * stencil.channel;
        float* spin = mean + stencil.channel;
        Couplings<1, D> couplings;
        couplings.read(site, stencil);
        const Real conditional = fastTanh(couplings.localField(spin, stencil));
        store(spin, ifLess(uniformAt(at, clock) * 2.0F - 1.0F, conditional, 1.0F, -1.0F));
        store(mean, load(mean) + (conditional - load(mean)) * (1.0F / static_cast<float>(clock.sample + 1)));
        return 0.0F;
    }
};
