#pragma once

#include <csignal>

#include "core/base/cancel.h"

namespace tapcut {

/// From now on the first Ctrl+C, or a request to end, only asks the work to stop. A second ends the program
/// as usual.
inline Cancel cancelOnInterruption() {
    static std::atomic<bool> interrupted = false;
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        const auto before = std::signal(number, [](int received) {
            interrupted = true;
            std::signal(received, SIG_DFL);
        });
        if (before == SIG_IGN && number == SIGHUP) std::signal(number, SIG_IGN);  // As under nohup.
    }
    return Cancel(interrupted);
}

}  // namespace tapcut
