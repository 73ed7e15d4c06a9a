#include "core/base/parallel.h"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <future>

namespace tapcut {

#ifdef __SANITIZE_THREAD__
// The sanitizer cannot see how oneTBB orders its tasks, so that pool is left without workers.
const ThreadLimit kNoWorkers(1);

void parallelFor(int count, const std::function<void(int)>& body) {
    const auto everyOther = [&](int first) {
        for (int index = first; index < count; index += 2) body(index);
    };
    std::future<void> odd = std::async(count > 1 ? std::launch::async : std::launch::deferred, everyOther, 1);
    everyOther(0);
    odd.get();
}
#else
void parallelFor(int count, const std::function<void(int)>& body) {
    if (count == 1 || threadCount() == 1) {
        for (int index = 0; index < count; ++index) body(index);
        return;
    }
    // An exception that reached oneTBB would cancel the loops nested in the other bodies, OpenCV's too, and
    // those would return as if they had finished.
    std::atomic<bool> failed = false;
    std::exception_ptr failure;
    const auto guarded = [&](int index) {
        try {
            if (!failed) body(index);
        } catch (...) {
            if (!failed.exchange(true)) failure = std::current_exception();
        }
    };
    // Without isolation a waiting thread could start another image of an outer loop in mid-solve.
    tbb::this_task_arena::isolate([&] { tbb::parallel_for(0, count, guarded); });
    if (failure) std::rethrow_exception(failure);
}
#endif

int threadCount() {
    const auto allowed = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
    return std::min(static_cast<int>(allowed), tbb::this_task_arena::max_concurrency());
}

ThreadLimit::ThreadLimit(int threads) {
    if (threads > 0) {
        control_ =
            std::make_shared<tbb::global_control>(tbb::global_control::max_allowed_parallelism, threads);
    }
}

}  // namespace tapcut
