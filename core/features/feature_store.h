#pragma once

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>

namespace tapcut {

/// Keeps what was computed from an image's pixels alone, so that the next prompt, object or class on that
/// image finds it ready. What was used longest ago goes first. Safe to share between threads.
class FeatureStore {
public:
    struct Stored {
        std::shared_ptr<const void> value;
        size_t bytes = 0;
    };

    explicit FeatureStore(size_t mostBytes) : mostBytes_(mostBytes) {}

    /// The process's own.
    static FeatureStore& shared();

    /// The key must name the image's id and all else that the value depends on.
    std::shared_ptr<const void> get(const std::string& key, const std::function<Stored()>& compute);

private:
    size_t mostBytes_;
    size_t bytes_ = 0;
    std::mutex mutex_;
    std::list<std::pair<std::string, Stored>> entries_;
};

}  // namespace tapcut
