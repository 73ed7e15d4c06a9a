#pragma once

#include <atomic>

namespace tapcut {

/// Tells long work that its result is no longer wanted. The default never does.
class Cancel {
public:
    Cancel() = default;
    explicit Cancel(const std::atomic<bool>& flag) : flag_(&flag) {}

    bool requested() const { return flag_ != nullptr && flag_->load(std::memory_order_relaxed); }

private:
    const std::atomic<bool>* flag_ = nullptr;
};

}  // namespace tapcut
