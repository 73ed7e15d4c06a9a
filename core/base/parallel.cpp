#include "core/base/parallel.h"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

namespace tapcut {

void parallelFor(int count, const std::function<void(int)>& body) {
    if (count == 1 || threadCount() == 1) {
        for (int index = 0; index < count; ++index) body(index);
        return;
    }
    // Without isolation a waiting thread could start another image of an outer loop in mid-solve.
    tbb::this_task_arena::isolate([&] { tbb::parallel_for(0, count, body); });
}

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
