// Stands in for CUDA: runs a kernel's threads one after another between its barriers.
#pragma once

#include <cstring>
#include <limits>

#include "core/base/error.h"
#include "gpu/device_sweeper.h"

namespace tapcut::test {

/// Memory starts as NaN, so that a kernel which reads what nobody wrote spoils its result. A kernel with a
/// race gives different results for the two orders of threads.
template <bool Reversed>
class HostBackend {
public:
    std::shared_ptr<void> allocate(size_t bytes) {
        const auto memory = std::make_shared<std::vector<float>>(bytes / sizeof(float), kNan);
        return {memory, memory->data()};
    }

    void upload(void* device, const void* host, size_t bytes) {
        std::memcpy(device, host, bytes);
        uploadedBytes += bytes;
    }

    void download(void* host, const void* device, size_t rowBytes, size_t strideBytes, size_t rows) {
        for (size_t at = 0; at < rows * strideBytes; at += strideBytes) {
            std::memcpy(static_cast<char*>(host) + at, static_cast<const char*>(device) + at, rowBytes);
        }
    }

    template <class Kernel>
    void launch(const Kernel& kernel) {
        countLaunch();
        const gpu::Index2 blocks = kernel.blocks();
        std::vector<typename Kernel::Registers> registers(Kernel::kThreadsX * Kernel::kThreadsY);
        const auto eachThread = [&](auto body) {
            each(static_cast<int>(registers.size()), [&](int id) {
                body(registers[id], gpu::Index2{id % Kernel::kThreadsX, id / Kernel::kThreadsX});
            });
        };
        each(blocks.x * blocks.y, [&](int index) {
            const gpu::Index2 block{index % blocks.x, index / blocks.x};
            typename Kernel::Shared shared;
            for (auto& spins : shared.spins) std::fill(std::begin(spins), std::end(spins), kNan);
            eachThread([&](auto& own, gpu::Index2 thread) { kernel.begin(own, shared, block, thread); });
            for (int step = 0; step < kernel.steps; ++step) {
                eachThread([&](auto& own, gpu::Index2 thread) { kernel.sweep(own, shared, thread, step); });
            }
            eachThread([&](auto&, gpu::Index2 thread) { kernel.finish(shared, block, thread); });
        });
    }

    template <class Kernel>
    int threadsFor(const Kernel& kernel) {
        return std::min(kernel.sitesPerColour() + 3, 37);
    }

    template <class Kernel>
    void persist(const Kernel& kernel, int threads) {
        countLaunch();
        for (int phase = 0; phase < kernel.phases(); ++phase) {
            each(threads, [&](int thread) { kernel.pass(phase, thread, threads); });
        }
    }

    size_t uploadedBytes = 0;
    int launches = 0;
    int failingLaunch = -1;

private:
    static constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

    void countLaunch() {
        if (launches++ == failingLaunch) throw DeviceError("planted fault");
    }

    template <class Body>
    static void each(int count, Body body) {
        for (int index = 0; index < count; ++index) body(Reversed ? count - 1 - index : index);
    }
};

}  // namespace tapcut::test
