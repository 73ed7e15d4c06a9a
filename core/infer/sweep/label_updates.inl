// The K-label updates, for any number type; docs/mathematics.md has the equations. Include it after
// fast_math.inl. Each costs O(K * band width) per edge, and returns how far the site moved.

/// The terms of one site's equation.
struct LabelSite {
    const Plan& plan;
    const float* tables;  ///< As BandedTables holds them.
    float* site;
    Stencil stencil;

    TAPCUT_INLINE int neighbours() const { return 2 * plan.directions; }
    TAPCUT_INLINE ptrdiff_t to(int n) const { return stencil.to(n, plan.directions); }
    TAPCUT_INLINE float* channel(int index) const { return site + index * stencil.channel; }
    TAPCUT_INLINE int firstInBand(int a) const { return a > plan.band.radius ? a - plan.band.radius : 0; }
    TAPCUT_INLINE int endOfBand(int a) const {
        return a + plan.band.radius < plan.labels ? a + plan.band.radius + 1 : plan.labels;
    }

    TAPCUT_INLINE Real weight(int term, int n) const {
        if (n < plan.directions) return load(channel(plan.weightChannel(term, n)));
        return load(channel(plan.weightChannel(term, n - plan.directions)) + to(n));
    }

    /// Indexed by neighbour n's label, while this site has label a.
    TAPCUT_INLINE const float* tableRow(int term, int n, int a) const {
        return tables + bandRowStart(plan, term, n, a) + plan.band.radius - a;
    }

    /// `first` is weight(0, n), which callers keep in a register.
    TAPCUT_INLINE Real pairCost(Real first, int n, int a, int b) const {
        Real cost = first * tableRow(0, n, a)[b];
        for (int term = 1; term < plan.terms; ++term) cost = cost + weight(term, n) * tableRow(term, n, a)[b];
        return cost;
    }

    /// Each label's cost, given the distributions that the neighbours hold from channel `state` on.
    TAPCUT_INLINE void expectedCosts(int state, Scratch cost, Scratch pooled) const {
        const int labels = plan.labels;
        const float* own = channel(state);
        for (int a = 0; a < labels; ++a) cost.set(a, load(channel(a)));
        for (int term = 0; term < plan.terms; ++term) {
            // Neighbours that see the same table are summed first, and pay for the table once.
            for (int n = 0; n < neighbours(); n += 2) {
                const Real firstWeight = weight(term, n);
                const Real secondWeight = weight(term, n + 1);
                const float* first = own + to(n);
                const float* second = own + to(n + 1);
                if (!plan.band.shared) {
                    for (int b = 0; b < labels; ++b)
                        pooled.set(b, firstWeight * load(first + b * stencil.channel));
                    addTableProduct(term, n, pooled, cost);
                    for (int b = 0; b < labels; ++b)
                        pooled.set(b, secondWeight * load(second + b * stencil.channel));
                    addTableProduct(term, n + 1, pooled, cost);
                    continue;
                }
                for (int b = 0; b < labels; ++b) {
                    const Real sum = firstWeight * load(first + b * stencil.channel) +
                                     secondWeight * load(second + b * stencil.channel);
                    pooled.set(b, n == 0 ? sum : sum + pooled[b]);
                }
                if (n + 2 == neighbours()) addTableProduct(term, 0, pooled, cost);
            }
        }
    }

    TAPCUT_INLINE void addTableProduct(int term, int n, Scratch vector, Scratch cost) const {
        for (int a = 0; a < plan.labels; ++a) {
            const float* row = tableRow(term, n, a);
            Real sum = cost[a];
            for (int b = firstInBand(a); b < endOfBand(a); ++b) sum = sum + vector[b] * row[b];
            cost.set(a, sum);
        }
    }

    /// Subtracts half the variance, over neighbour n's label b, of e(a, b) - c(b).
    TAPCUT_INLINE void subtractReaction(int n, Scratch cost, Scratch centre) const {
        const float* own = channel(plan.marginalChannel());
        const float* other = own + to(n);
        const Real first = weight(0, n);
        Real meanCentre = 0.0F;
        for (int b = 0; b < plan.labels; ++b) {
            Real sum = 0.0F;
            for (int a = firstInBand(b); a < endOfBand(b); ++a) {
                sum = sum + load(own + a * stencil.channel) * pairCost(first, n, a, b);
            }
            centre.set(b, sum);
            meanCentre = meanCentre + sum * load(other + b * stencil.channel);
        }
        for (int a = 0; a < plan.labels; ++a) {
            Real mean = 0.0F - meanCentre;
            Real square = 0.0F;  // Less the mean of c(b)^2, which is the same for every a.
            for (int b = firstInBand(a); b < endOfBand(a); ++b) {
                const Real pair = pairCost(first, n, a, b);
                const Real weighted = pair * load(other + b * stencil.channel);
                mean = mean + weighted;
                square = square + weighted * (pair - centre[b] * 2.0F);
            }
            cost.set(a, cost[a] - (square - mean * mean) * 0.5F);
        }
    }
};

struct Exponentials {
    Real lowestCost;
    Real sum;
};

/// Sets weights[a] to exp(lowest cost - cost[a]). The two may be the same.
TAPCUT_INLINE Exponentials exponentiate(Scratch cost, int labels, Scratch weights) {
    Exponentials result{cost[0], 0.0F};
    for (int a = 1; a < labels; ++a) result.lowestCost = minimum(result.lowestCost, cost[a]);
    for (int a = 0; a < labels; ++a) {
        const Real weight = fastExp(result.lowestCost - cost[a]);
        weights.set(a, weight);
        result.sum = result.sum + weight;
    }
    return result;
}

/// Moves the site's marginal a share `step` of the way to weights / sum.
TAPCUT_INLINE Real moveMarginal(const LabelSite& site, Scratch weights, Real sum, float step) {
    const Real scale = 1.0F / sum;
    float* marginal = site.channel(site.plan.marginalChannel());
    Real moved = 0.0F;
    for (int a = 0; a < site.plan.labels; ++a, marginal += site.stencil.channel) {
        const Real change = (weights[a] * scale - load(marginal)) * step;
        store(marginal, maximum(load(marginal) + change, 1e-20F));
        moved = maximum(moved, absolute(change));
    }
    return moved;
}

template <int Order>
struct LabelTapUpdate {
    static constexpr bool kSimultaneous = false;

    Plan plan;
    const float* tables;

    TAPCUT_INLINE Real operator()(float* data, ptrdiff_t at, const Stencil& stencil, Clock,
                                  Scratch cost) const {
        const LabelSite site{plan, tables, data + at, stencil};
        const Scratch spare = cost.after(plan.labels);
        site.expectedCosts(plan.marginalChannel(), cost, spare);
        if constexpr (Order == 2) {
            for (int n = 0; n < site.neighbours(); ++n) site.subtractReaction(n, cost, spare);
        }
        return moveMarginal(site, cost, exponentiate(cost, plan.labels, cost).sum, labelStep(Order));
    }
};

/// A sample is a one-hot distribution, so its conditional is the mean-field update.
struct LabelGibbsUpdate {
    static constexpr bool kSimultaneous = false;

    Plan plan;
    const float* tables;

    TAPCUT_INLINE Real operator()(float* data, ptrdiff_t at, const Stencil& stencil, Clock clock,
                                  Scratch cost) const {
        const LabelSite site{plan, tables, data + at, stencil};
        site.expectedCosts(plan.workChannel(), cost, cost.after(plan.labels));
        const Real sum = exponentiate(cost, plan.labels, cost).sum;
        Real remaining = uniformAt(at, clock) * sum;
        Real unchosen = 1.0F;
        for (int a = 0; a < plan.labels; ++a) {
            remaining = remaining - cost[a];
            const Real chosen = a + 1 == plan.labels ? unchosen : ifLess(remaining, 0.0F, unchosen, 0.0F);
            store(site.channel(plan.workChannel() + a), chosen);
            unchosen = unchosen - chosen;
        }
        return moveMarginal(site, cost, sum, 1.0F / static_cast<float>(clock.sample + 1));
    }
};

/// Sum-product, with messages kept as costs (minus their logarithm).
struct LabelBeliefUpdate {
    static constexpr bool kSimultaneous = false;

    Plan plan;
    const float* tables;

    TAPCUT_INLINE Real operator()(float* data, ptrdiff_t at, const Stencil& stencil, Clock,
                                  Scratch total) const {
        const LabelSite site{plan, tables, data + at, stencil};
        const Scratch cavity = total.after(plan.labels);
        const Scratch weights = cavity.after(plan.labels);
        for (int a = 0; a < plan.labels; ++a) total.set(a, load(site.channel(a)));
        for (int n = 0; n < site.neighbours(); ++n) {
            const float* message = incoming(site, n);
            for (int a = 0; a < plan.labels; ++a)
                total.set(a, total[a] + load(message + a * stencil.channel));
        }
        Real moved = moveMarginal(site, weights, exponentiate(total, plan.labels, weights).sum, 1.0F);
        for (int n = 0; n < site.neighbours(); ++n) {
            const float* message = incoming(site, n);
            for (int a = 0; a < plan.labels; ++a)
                cavity.set(a, total[a] - load(message + a * stencil.channel));
            moved = maximum(moved, send(site, n, cavity, weights));
        }
        return moved;
    }

private:
    TAPCUT_INLINE const float* incoming(const LabelSite& site, int n) const {
        return site.channel(plan.workChannel() + (n + plan.directions) % site.neighbours() * plan.labels) +
               site.to(n);
    }

    TAPCUT_INLINE Real send(const LabelSite& site, int n, Scratch cavity, Scratch weights) const {
        const Exponentials own = exponentiate(cavity, plan.labels, weights);
        const Real first = site.weight(0, n);
        Real floor = 0.0F;  // No pair cost of this edge is lower.
        for (int term = 0; term < plan.terms; ++term) {
            floor = floor + minimum(site.weight(term, n) * tables[term], 0.0F);
        }
        const Real outside = plan.band.dense ? Real(0.0F) : fastExp(floor);
        const Scratch factors = weights.after(plan.labels + plan.band.radius);
        for (int gap = 0; plan.band.toeplitz && gap <= plan.band.radius; ++gap) {
            factors.set(gap, fastExp(floor - site.pairCost(first, n, 0, gap)) - outside);
            factors.set(-gap, fastExp(floor - site.pairCost(first, n, gap, 0)) - outside);
        }
        float* message = site.channel(plan.workChannel() + n * plan.labels);
        Real moved = 0.0F;
        for (int b = 0; b < plan.labels; ++b, message += site.stencil.channel) {
            Real sum = outside * own.sum;
            for (int a = site.firstInBand(b); a < site.endOfBand(b); ++a) {
                const Real factor = plan.band.toeplitz
                                        ? factors[b - a]
                                        : fastExp(floor - site.pairCost(first, n, a, b)) - outside;
                sum = sum + weights[a] * factor;
            }
            Real cost = 0.0F - fastLog(maximum(sum, 1e-30F));
            if (plan.band.strong)
                cost = ifLess(cost, 45.0F, cost, cheapestTerm(site, n, b, cavity, own) - floor);
            moved = maximum(moved, absolute(cost - load(message)));
            store(message, cost);
        }
        return moved;
    }

    /// Stands in for a sum too small for floats; it is within log K of the true cost.
    TAPCUT_INLINE Real cheapestTerm(const LabelSite& site, int n, int b, Scratch cavity,
                                    Exponentials own) const {
        Real cheapest = plan.band.dense ? Real(3e38F) : own.lowestCost;
        for (int a = site.firstInBand(b); a < site.endOfBand(b); ++a) {
            cheapest = minimum(cheapest, cavity[a] + site.pairCost(site.weight(0, n), n, a, b));
        }
        return cheapest - own.lowestCost;
    }
};
