#include "core/infer/sweep/grid.h"

#include <algorithm>
#include <new>
#include <tuple>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/setting_names.h"
#include "core/infer/sweep/scalar_updates.h"

namespace tapcut::sweep {
namespace {

constexpr std::align_val_t kAlignment{kMaxLanes * sizeof(float)};
constexpr Label kNoGuess = UINT16_MAX;
constexpr float kLargestTerm = 1e12F;  // Keeps the third power of a coupling finite.

auto shapeOf(const Plan& plan) {
    return std::tie(plan.layout.width, plan.layout.height, plan.method, plan.directions, plan.labels,
                    plan.terms);
}

int endOfBand(int band, const Layout& layout) {
    return std::min((band + 1) * kTileHeight, layout.height);
}

}  // namespace

void forEachInTurn(int count, const std::function<void(int)>& body) {
    for (int index = 0; index < count; ++index) body(index);
}

Plan Grid::planFor(int width, int height, Method method, int directions, int labels, int terms) {
    Plan plan{{}, method, directions, labels, terms, {}};
    plan.layout = {width, height, plan.workChannel() + plan.workChannels(), !plan.simultaneous()};
    return plan;
}

bool Grid::adopt(const Plan& plan) {
    // A chain must not depend on what was sampled before it.
    const bool warm = shapeOf(plan) == shapeOf(plan_) && plan.method != Method::Gibbs;
    const Layout& layout = plan.layout;
    if (layout.size() > capacity_) {
        requireMemory(static_cast<double>(layout.size()) * sizeof(float),
                      text(nameOf(plan.method).title, " on ", layout.width, "x", layout.height, " pixels"),
                      text("Use ", nameOf(Setting::Method), " mf or cut, fewer labels or a smaller image."));
        forget();
        capacity_ = 0;
        values_.reset();
        values_.reset(static_cast<float*>(::operator new(layout.size() * sizeof(float), kAlignment)),
                      [](float* values) { ::operator delete(values, kAlignment); });
        capacity_ = layout.size();
    }
    plan_ = plan;
    if (warm) return true;
    const int bands = (layout.height + kTileHeight - 1) / kTileHeight;
    const size_t share = layout.size() / bands + 1;
    forEach_(bands, [&](int band) {
        std::fill(data() + std::min(band * share, layout.size()),
                  data() + std::min((band + 1) * share, layout.size()), 0.0F);
    });
    awake_ = Plane<uint8_t>((layout.width + kTileWidth - 1) / kTileWidth, bands, 1);
    edited_.assign(bands, 1);
    guess_ = Plane<Label>(layout.width, layout.height, kNoGuess);
    return false;
}

void Grid::wake(int x, int y) {
    awake_(x / kTileWidth, y / kTileHeight) = 1;
    edited_[y / kTileHeight] = 1;
}

void Grid::writeRow(int y, int channel, const float* values, float scale, int first, int last) {
    const Layout& layout = plan_.layout;
    float* even = data() + layout.site(0, y) + channel * layout.pitch();
    float* odd = even + layout.run();
    for (int tile = 0; tile < last; tile += kTileWidth) {
        uint32_t differs = 0;
        const auto put = [&](float& slot, float value) {
            const float term = scalar::minimum(scalar::maximum(value * scale, -kLargestTerm), kLargestTerm);
            differs |= scalar::toBits(term) ^ scalar::toBits(slot);
            slot = term;
        };
        const int begin = std::max(tile, first);
        const int end = std::min(tile + kTileWidth, last);
        if (layout.split) {
            for (ptrdiff_t x = (begin + 1) / 2; x < (end + 1) / 2; ++x) put(even[x], values[2 * x]);
            for (ptrdiff_t x = begin / 2; x < end / 2; ++x) put(odd[x], values[2 * x + 1]);
        } else {
            for (int x = begin; x < end; ++x) put(even[x], values[x]);
        }
        if (differs != 0) wake(tile, y);
    }
}

void Grid::writeWeights(int y, int term, const std::vector<Plane<float>>& weights, float scale) {
    for (int d = 0; d < plan_.directions; ++d) {
        const Offset step = kDirections[d];
        if (y + step.dy >= plan_.layout.height) continue;
        writeRow(y, plan_.weightChannel(term, d), weights[d].row(y), scale, std::max(-step.dx, 0),
                 plan_.layout.width - std::max(step.dx, 0));
    }
}

void Grid::startSpin(int x, int y, float magnetisation, bool certain) {
    const Stencil stencil = plan_.layout.stencil(x & 1);
    float* site = data() + plan_.layout.site(x, y);
    float* work = site + plan_.workChannel() * stencil.channel;
    site[plan_.marginalChannel() * stencil.channel] = magnetisation;
    if (plan_.method == Method::Gibbs) {
        *work = magnetisation > 0 ? 1 : -1;
    } else if (plan_.method == Method::BeliefPropagation && certain) {
        const int directions = plan_.directions;
        for (int d = 0; d < directions; ++d) {
            const float* coupling = site + plan_.weightChannel(0, d) * stencil.channel;
            work[d * stencil.channel] = magnetisation * coupling[0];
            work[(directions + d) * stencil.channel] =
                magnetisation * coupling[stencil.to(directions + d, directions)];
        }
    }
}

void Grid::load(const BinaryEnergy& energy, Method method, float temperature, const Plane<uint8_t>* guess) {
    const int width = energy.width();
    const bool warm = adopt(planFor(width, energy.height(), method, energy.directions(), 0, 1));
    const Layout& layout = plan_.layout;
    const float scale = 0.5F / temperature;
    forEach_(awake_.height(), [&](int band) {
        for (int y = band * kTileHeight; y < endOfBand(band, layout); ++y) {
            writeRow(y, 0, energy.bias.row(y), scale, 0, width);
            writeWeights(y, 0, energy.weights, scale);
        }
    });
    if (warm && guess == nullptr) return;
    forEach_(awake_.height(), [&](int band) {
        for (int y = band * kTileHeight; y < endOfBand(band, layout); ++y) {
            if (!warm && plan_.simultaneous()) {
                float* fields = data() + layout.site(0, y);
                float* spins = fields + plan_.marginalChannel() * layout.pitch();
                if (guess == nullptr) {
                    std::transform(fields, fields + width, spins,
                                   [](float field) { return scalar::fastTanh(field); });
                } else {
                    std::transform(guess->row(y), guess->row(y) + width, spins,
                                   [](uint8_t label) { return static_cast<float>(2 * label - 1); });
                    std::copy_n(guess->row(y), width, guess_.row(y));
                }
                continue;
            }
            for (int x = 0; x < width; ++x) {
                if (guess == nullptr) {
                    startSpin(x, y, scalar::fastTanh(data()[layout.site(x, y)]), false);
                } else if ((*guess)(x, y) != guess_(x, y)) {
                    guess_(x, y) = (*guess)(x, y);
                    startSpin(x, y, guess_(x, y) != 0 ? 1 : -1, true);
                    wake(x, y);
                }
            }
        }
    });
}

void Grid::startLabel(int x, int y, int guess) {
    const scalar::LabelSite site{plan_, tables_.data(), data() + plan_.layout.site(x, y),
                                 plan_.layout.stencil(x & 1)};
    const scalar::Scratch unary{site.site, site.stencil.channel};
    const scalar::Scratch marginal = unary.after(plan_.marginalChannel());
    const scalar::Scratch work = unary.after(plan_.workChannel());
    const int labels = plan_.labels;
    if (guess == kNoGuess) {
        const float scale = 1 / scalar::exponentiate(unary, labels, marginal).sum;
        int likeliest = 0;
        for (int a = 0; a < labels; ++a) {
            marginal.set(a, marginal[a] * scale);
            likeliest = unary[a] < unary[likeliest] ? a : likeliest;
        }
        if (plan_.method == Method::Gibbs) work.set(likeliest, 1);
        return;
    }
    for (int a = 0; a < labels; ++a) {
        marginal.set(a, a == guess ? 1 : 0);
        if (plan_.method == Method::Gibbs) work.set(a, marginal[a]);
    }
    if (plan_.method != Method::BeliefPropagation) return;
    for (int n = 0; n < site.neighbours(); ++n) {
        for (int b = 0; b < labels; ++b) {
            const bool inBand = std::abs(b - guess) <= plan_.band.radius;
            work.set(n * labels + b, inBand ? site.pairCost(site.weight(0, n), n, guess, b) : 0);
        }
    }
}

void Grid::load(const Energy& energy, Method method, float temperature, const Plane<Label>* guess) {
    BandedTables tables = bandTables(energy, temperature);
    Plan plan = planFor(energy.width(), energy.height(), method, energy.directions(), energy.labels(),
                        static_cast<int>(energy.terms.size()));
    plan.band = tables.shape;
    if (tables.values != tables_) forget();
    tables_ = std::move(tables.values);
    const bool warm = adopt(plan);
    const Layout& layout = plan_.layout;
    forEach_(awake_.height(), [&](int band) {
        for (int y = band * kTileHeight; y < endOfBand(band, layout); ++y) {
            for (int a = 0; a < plan.labels; ++a)
                writeRow(y, a, energy.unary[a].row(y), 1 / temperature, 0, layout.width);
            for (int term = 0; term < plan.terms; ++term)
                writeWeights(y, term, energy.terms[term].weights, 1 / temperature);
        }
    });
    forEach_(awake_.height(), [&](int band) {
        for (int y = band * kTileHeight; y < endOfBand(band, layout); ++y) {
            for (int x = 0; x < layout.width; ++x) {
                const Label label = guess != nullptr ? (*guess)(x, y) : guess_(x, y);
                if (warm && label == guess_(x, y)) continue;
                guess_(x, y) = label;
                startLabel(x, y, label);
                wake(x, y);
            }
        }
    });
}

Plane<float> Grid::probability(int label) const {
    const Layout& layout = plan_.layout;
    Plane<float> result(layout.width, layout.height);
    const float scale = plan_.spins() ? 0.5F : 1.0F;
    const auto convert = [scale](float value) {
        return scalar::minimum(scalar::maximum(value * scale + (1 - scale), 0), 1);
    };
    for (int y = 0; y < layout.height; ++y) {
        const float* even =
            values_.get() + layout.site(0, y) + (plan_.marginalChannel() + label) * layout.pitch();
        const float* odd = even + layout.run();
        float* out = result.row(y);
        if (!layout.split) {
            std::transform(even, even + layout.width, out, convert);
            continue;
        }
        for (ptrdiff_t x = 0; x < layout.columns(0); ++x) out[2 * x] = convert(even[x]);
        for (ptrdiff_t x = 0; x < layout.columns(1); ++x) out[2 * x + 1] = convert(odd[x]);
    }
    return result;
}

}  // namespace tapcut::sweep
