#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "core/base/cancel.h"

namespace tapcut {

/// Keeps what was computed from an image's pixels alone, so that the next prompt, object or class on that
/// image finds it ready. What was used longest ago goes first. Safe to share between threads.
class FeatureStore {
public:
    struct Stored {
        std::shared_ptr<const void> value;  ///< Null after a cancellation.
        size_t bytes = 0;
    };

    explicit FeatureStore(size_t mostBytes) : mostBytes_(mostBytes) {}

    /// The process's own, for colour and texture.
    static FeatureStore& shared();

    /// The key must name the image's id and all else that the value depends on. If another thread is
    /// computing the value, this one waits for it. Null after a cancellation.
    std::shared_ptr<const void> get(const std::string& key, const std::function<Stored()>& compute,
                                    Cancel cancel = {});
    /// Null unless it is ready.
    std::shared_ptr<const void> peek(const std::string& key);

private:
    std::shared_ptr<const void> recall(const std::string& key);

    size_t mostBytes_;
    size_t bytes_ = 0;
    std::mutex mutex_;
    std::condition_variable finished_;
    std::set<std::string> underWay_;
    std::list<std::pair<std::string, Stored>> entries_;
};

/// Where bytes that are dear to compute outlast the program. Nothing in it is vital, so it never fails.
class Shelf {
public:
    virtual ~Shelf() = default;

    /// Empty if they are not there, or not intact.
    virtual std::string take(const std::string& key) const = 0;
    virtual void put(const std::string& key, const std::string& bytes) const = 0;
};

}  // namespace tapcut
