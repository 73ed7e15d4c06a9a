#include "core/features/feature_store.h"

#include <algorithm>

namespace tapcut {

FeatureStore& FeatureStore::shared() {
    static FeatureStore store(16 << 20);  // About twenty views at the working size.
    return store;
}

std::shared_ptr<const void> FeatureStore::get(const std::string& key,
                                              const std::function<Stored()>& compute) {
    std::unique_lock lock(mutex_);
    const auto found =
        std::ranges::find(entries_, key, [](const auto& entry) -> const std::string& { return entry.first; });
    if (found != entries_.end()) {
        entries_.splice(entries_.begin(), entries_, found);
        return found->second.value;
    }
    lock.unlock();  // Two threads may then compute one value, which costs less than making one wait.
    const Stored made = compute();
    lock.lock();
    entries_.emplace_front(key, made);
    for (bytes_ += made.bytes; bytes_ > mostBytes_; entries_.pop_back())
        bytes_ -= entries_.back().second.bytes;
    return made.value;
}

}  // namespace tapcut
