// Gathers what is wrong with many files, so that the person can mend them all at once.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace tapcut {

using Problems = std::vector<std::string>;

/// Adds the Error that `action` throws to the list, instead of stopping at it.
void collect(Problems& problems, const std::function<void()>& action);

/// The same for task(0) to task(count - 1), on all threads. Problems are added in the tasks' order.
void collectInParallel(int count, Problems& problems, const std::function<void(int)>& task);

/// Throws one Error that lists them all, if there are any.
void throwIfAny(const Problems& problems);

}  // namespace tapcut
