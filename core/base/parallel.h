// The process's one thread pool, which OpenCV shares.
#pragma once

#include <functional>
#include <memory>

namespace tapcut {

/// Calls body(0) to body(count - 1), in any order and on any threads. If one throws, those that
/// have begun run to their ends, and then the exception is thrown here.
void parallelFor(int count, const std::function<void(int)>& body);

int threadCount();

/// Caps the pool while it lives. Zero means every core.
class ThreadLimit {
public:
    explicit ThreadLimit(int threads);

private:
    std::shared_ptr<void> control_;
};

}  // namespace tapcut
