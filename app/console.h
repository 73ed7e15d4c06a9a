// What subcommands print.
#pragma once

#include <mutex>

#include "core/base/stopwatch.h"
#include "core/infer/solver_options.h"
#include "core/io/files/json_file.h"

namespace tapcut {

/// Draws on standard error, and only if that is a terminal. Safe to call from several threads.
class ProgressBar {
public:
    ProgressBar();
    ~ProgressBar();

    void show(const std::string& step, double share);

private:
    bool visible_;
    std::mutex mutex_;
    Stopwatch watch_;
    double lastDrawn_ = 0;
};

/// On standard error: what was left out, kept or guessed.
void printNotes(const std::vector<std::string>& notes);

/// The first row holds the headings.
std::string alignedTable(const std::vector<std::vector<std::string>>& rows);

/// method, iterations, converged and device.
Json toJson(const Summary& summary);

}  // namespace tapcut
