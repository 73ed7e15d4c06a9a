#include "core/base/problems.h"

#include "core/base/error.h"
#include "core/base/parallel.h"

namespace tapcut {

void collect(Problems& problems, const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        problems.emplace_back(error.what());
    }
}

void collectInParallel(int count, Problems& problems, const std::function<void(int)>& task) {
    std::vector<Problems> each(count);
    parallelFor(count, [&](int index) { collect(each[index], [&] { task(index); }); });
    for (const Problems& own : each) problems.insert(problems.end(), own.begin(), own.end());
}

void throwIfAny(const Problems& problems) {
    if (problems.empty()) return;
    std::string message = problems.size() == 1 ? "" : text(problems.size(), " problems:");
    for (const std::string& problem : problems) message += (problems.size() == 1 ? "" : "\n  ") + problem;
    throw Error(message);
}

}  // namespace tapcut
