// Decides when a GPU does the work, and keeps its failures from reaching the user's result.
#pragma once

#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <string>

#include "core/infer/sweep/sweeper.h"

namespace tapcut {

struct Accelerator {
    std::string name;
    std::function<std::unique_ptr<sweep::Sweeper>()> makeSweeper;
};

/// Safe to share between threads.
class Devices {
public:
    /// `open` starts the GPU or throws DeviceError. `tell` hears, once and on any thread, why work that a
    /// GPU would have done stays on the CPU.
    Devices(std::function<Accelerator()> open, std::function<void(const std::string&)> tell);
    ~Devices();

    /// Starts the GPU without waiting for it; until it is ready, Device::Auto uses the CPU.
    void startInBackground();
    void waitForStart();

    /// The GPU if it should do this work, else null. For Device::Cuda, throws rather than return null.
    const Accelerator* choose(Device device, const sweep::Plan& plan, int sweeps);

    /// Stops using the GPU.
    void reportFault(const std::string& reason);

    /// Empty until the GPU has started.
    std::string gpuName() const;

private:
    void start();

    std::function<Accelerator()> open_;
    std::function<void(const std::string&)> tell_;
    std::once_flag started_;
    std::future<void> background_;
    mutable std::mutex mutex_;
    Accelerator accelerator_;
    bool ready_ = false;
    std::string fault_;
};

}  // namespace tapcut
