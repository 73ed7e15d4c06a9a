// An energy and a solver's state, laid out for sweeping.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/infer/energy.h"
#include "core/infer/sweep/layout.h"

namespace tapcut::sweep {

/// Runs body(0) to body(count - 1). The caller supplies it, because gpu/ builds without a thread library.
using ForEach = void (*)(int count, const std::function<void(int)>& body);
void forEachInTurn(int count, const std::function<void(int)>& body);

/// The grid in host memory. It is complete between runs, so any device can go on from it.
class Grid {
public:
    explicit Grid(ForEach forEach = forEachInTurn) : forEach_(forEach) {}

    /// Takes on an energy. If its shape and the method are unchanged the state stays, as a warm start, and
    /// only the tiles whose terms differ wake up. Otherwise sites start from their unary terms alone.
    ///
    /// With a `guess`, sites start certain of their label in it instead; on a warm start, only those whose
    /// label differs from the previous guess do.
    void load(const BinaryEnergy& energy, Method method, float temperature,
              const Plane<uint8_t>* guess = nullptr);
    void load(const Energy& energy, Method method, float temperature, const Plane<Label>* guess = nullptr);

    /// Makes the next load a cold start.
    void forget() { plan_ = {}; }

    /// The probability of the object for spins, else of one label.
    Plane<float> probability(int label = 0) const;

    const Plan& plan() const { return plan_; }
    float* data() { return values_.get(); }
    const std::vector<float>& tables() const { return tables_; }

    /// Per tile: whether it may still move.
    Plane<uint8_t>& awake() { return awake_; }
    /// Per row of tiles: whether load() has written to it. A device clears the flags that it has copied.
    std::vector<uint8_t>& edited() { return edited_; }

    static Plan planFor(int width, int height, Method method, int directions, int labels, int terms);

private:
    bool adopt(const Plan& plan);
    void writeRow(int y, int channel, const float* values, float scale, int first, int last);
    void writeWeights(int y, int term, const std::vector<Plane<float>>& weights, float scale);
    void startSpin(int x, int y, float magnetisation, bool certain);
    void startLabel(int x, int y, int guess);
    void wake(int x, int y);

    ForEach forEach_;
    Plan plan_;
    std::shared_ptr<float> values_;
    size_t capacity_ = 0;
    std::vector<float> tables_;
    Plane<uint8_t> awake_;
    std::vector<uint8_t> edited_;
    Plane<Label> guess_;
};

}  // namespace tapcut::sweep
