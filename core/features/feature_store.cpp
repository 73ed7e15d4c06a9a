#include "core/features/feature_store.h"

#include <algorithm>

namespace tapcut {

FeatureStore& FeatureStore::shared() {
    static FeatureStore store(16 << 20);  // About twenty views at the working size.
    return store;
}

std::shared_ptr<const void> FeatureStore::recall(const std::string& key) {
    const auto found =
        std::ranges::find(entries_, key, [](const auto& entry) -> const std::string& { return entry.first; });
    if (found == entries_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found);
    return found->second.value;
}

std::shared_ptr<const void> FeatureStore::peek(const std::string& key) {
    const std::lock_guard lock(mutex_);
    return recall(key);
}

std::shared_ptr<const void> FeatureStore::get(const std::string& key, const std::function<Stored()>& compute,
                                              Cancel cancel) {
    std::unique_lock lock(mutex_);
    // A cancellation wakes nobody, so the wait is cut into short ones.
    while (underWay_.contains(key) && !cancel.requested())
        finished_.wait_for(lock, std::chrono::milliseconds(5));
    if (std::shared_ptr<const void> known = recall(key); known || cancel.requested()) return known;
    underWay_.insert(key);
    lock.unlock();
    Stored made;
    std::exception_ptr failure;
    try {
        made = compute();
    } catch (...) {
        failure = std::current_exception();
    }
    lock.lock();
    underWay_.erase(key);
    finished_.notify_all();
    if (failure) std::rethrow_exception(failure);
    if (!made.value) return nullptr;
    entries_.emplace_front(key, made);
    for (bytes_ += made.bytes; bytes_ > mostBytes_; entries_.pop_back())
        bytes_ -= entries_.back().second.bytes;
    return made.value;
}

}  // namespace tapcut
