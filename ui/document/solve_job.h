// One request to the solver, with everything that it needs, so that it can run on another thread.
#pragma once

#include "ui/document/document.h"

namespace tapcut {

struct SolveSettings {
    std::shared_ptr<const Model> model;
    Method method = Method::Auto;
    float temperatureFactor = 1;  ///< Over the model's own.
    Devices* devices = nullptr;
};

struct SolveJob {
    Items items;  ///< One object, or all of the scene's.
    Items protectedItems;
    SolveSettings settings;
    bool dragging = false;
};

/// Probabilities by item id. The planes cover `frame`, perhaps at a reduced size.
struct ProbabilityMaps {
    cv::Rect frame;
    std::map<int, cv::Mat1f> planes;
    cv::Mat1f doubt;  ///< From 0, for a sure pixel, to 1.
};

struct SolveOutcome {
    std::vector<SolvedItem> answers;
    std::optional<ProbabilityMaps> maps;
    Summary summary;
    float temperature = 1;
    double milliseconds = 0;
    bool mostlyCovered = false;  ///< By protected objects.
};

/// Lives on the solver's thread, and keeps one image's flow and marginals warm.
class JobRunner {
public:
    explicit JobRunner(std::shared_ptr<const Pyramid> pyramid) : pyramid_(std::move(pyramid)) {}

    /// Delivers a preview first; for a large image whose gesture has ended, then the result at full size.
    void run(const SolveJob& job, Cancel cancel, const std::function<void(SolveOutcome)>& deliver);

private:
    SolveOutcome solveObject(const SolveJob& job, Request& request);
    SolveOutcome solveWholeScene(const SolveJob& job, const Request& request) const;

    std::shared_ptr<const Pyramid> pyramid_;
    std::shared_ptr<const Model> model_;
    std::optional<Segmenter> segmenter_;
};

}  // namespace tapcut
