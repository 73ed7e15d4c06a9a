// What subcommands print.
#pragma once

#include <mutex>

#include "app/arguments.h"
#include "core/base/stopwatch.h"
#include "core/io/json_file.h"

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

/// Prints the JSON if that was asked for, else the words.
void printResult(const Arguments& arguments, const Json& json, const std::string& words);

/// On standard error: what was left out of the data set, or guessed.
void printNotes(const Catalog& catalog);

/// The first row holds the headings.
std::string alignedTable(const std::vector<std::vector<std::string>>& rows);

/// method, iterations, converged and device.
Json toJson(const Summary& summary);

}  // namespace tapcut
