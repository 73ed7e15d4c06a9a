// Each section times tapcut beside its baselines, and prints the ratios.
#pragma once

#include <algorithm>

#include "core/annotate/prompts.h"
#include "core/base/stopwatch.h"
#include "core/io/files/files.h"

namespace tapcut::bench {

/// `data` holds the evaluation sets that docs/figures.md lists.
void sweeps(const Path& data);
void convergence(const Path& data);
void stereo(const Path& data);
void prompts(const Path& data);
void largeImages(const Path& data);
void network(const Path& data);
void precision(const Path& data);
void learning(const Path& data);
void window(const Path& data);

/// In the real window, with a box drawn: from a further dab of the brush to the repainted overlay.
double strokeToScreen(const Path& image, const char* model, cv::Rect box, const Stroke& dab);

template <class Work>
double bestOf(int repeats, Work work) {
    double best = 1e30;
    for (int repeat = 0; repeat < repeats; ++repeat) {
        const Stopwatch watch;
        work();
        best = std::min(best, watch.milliseconds());
    }
    return best;
}

void report(const std::string& what, double milliseconds, const std::string& note = {});
void compare(const std::string& what, double ours, const std::string& peer, double theirs);

}  // namespace tapcut::bench
