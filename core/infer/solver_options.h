// What goes into every solver, and the summary that comes out.
#pragma once

#include <cstdint>
#include <string>

#include "core/base/cancel.h"

namespace tapcut {

class Devices;

/// Auto is a cut for labels and the most accurate converging method for probabilities.
enum class Method { Auto, Cut, MeanField, Tap2, Tap3, BeliefPropagation, Gibbs };

enum class Device { Auto, Cpu, Cuda };

struct MethodName {
    Method method;
    const char* option;
    const char* title;
};

inline constexpr MethodName kMethodNames[] = {
    {Method::Auto, "auto", "Automatic"},
    {Method::Cut, "cut", "Graph cut"},
    {Method::MeanField, "mf", "Mean field"},
    {Method::Tap2, "tap2", "TAP2"},
    {Method::Tap3, "tap3", "TAP3"},
    {Method::BeliefPropagation, "lbp", "Belief propagation"},
    {Method::Gibbs, "gibbs", "Gibbs sampling"},
};

inline const MethodName& nameOf(Method method) {
    return kMethodNames[static_cast<int>(method)];
}

/// Whether the method labels by the largest probability rather than by the lowest energy.
inline bool isMarginal(Method method) {
    return method != Method::Auto && method != Method::Cut;
}

struct SolverOptions {
    Method method = Method::Auto;
    float temperature = 1;
    int iterations = 1000;    ///< The most sweeps, or cycles of expansion moves.
    float tolerance = 1e-4F;  ///< A region rests once no value in it moves this far. 0 never rests.
    uint32_t seed = 0;
    Device device = Device::Auto;
    Devices* devices = nullptr;  ///< Null keeps all work on the CPU.
    Cancel cancel;
};

enum class Stop { Converged, IterationLimit, Cancelled };

struct Summary {
    Method method = Method::Cut;
    int iterations = 0;
    Stop stop = Stop::Converged;
    bool onGpu = false;
};

}  // namespace tapcut
