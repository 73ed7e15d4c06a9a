// How long work tells of its progress, and hears that it should stop.
#pragma once

#include <functional>
#include <string>

#include "core/base/cancel.h"

namespace tapcut {

/// Hears what is being done, and the share of it that is finished; on any thread.
using Progress = std::function<void(const std::string& step, double share)>;

/// Hears a falling measure of error. Values of one step are comparable.
using LossListener = std::function<void(const std::string& step, double loss)>;

struct Watchers {
    Progress progress = [](const std::string&, double) {};
    LossListener onLoss;
    Cancel cancel;
};

}  // namespace tapcut
