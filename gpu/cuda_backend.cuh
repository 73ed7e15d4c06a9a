// The calls to CUDA behind DeviceSweeper.
#pragma once

#include <cooperative_groups.h>
#include <cuda_runtime.h>

#include "core/base/error.h"
#include "gpu/device_sweeper.h"

namespace tapcut::gpu {

inline void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    cudaGetLastError();  // Clears the error, unless it is one that ends the context.
    throw DeviceError(cudaGetErrorString(status));
}

inline constexpr int kPersistentBlock = 256;

template <class Kernel>
__global__ void __launch_bounds__(Kernel::kThreadsX* Kernel::kThreadsY) runTiles(const Kernel kernel) {
    __shared__ typename Kernel::Shared shared;
    typename Kernel::Registers registers;
    const Index2 block{static_cast<int>(blockIdx.x), static_cast<int>(blockIdx.y)};
    const Index2 thread{static_cast<int>(threadIdx.x), static_cast<int>(threadIdx.y)};
    kernel.begin(registers, shared, block, thread);
    __syncthreads();
    for (int step = 0; step < kernel.steps; ++step) {
        kernel.sweep(registers, shared, thread, step);
        __syncthreads();
    }
    kernel.finish(shared, block, thread);
}

template <class Kernel>
__global__ void __launch_bounds__(kPersistentBlock) runPhases(const Kernel kernel) {
    const auto thread = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
    const auto threads = static_cast<int>(gridDim.x * blockDim.x);
    for (int phase = 0; phase < kernel.phases(); ++phase) {
        kernel.pass(phase, thread, threads);
        cooperative_groups::this_grid().sync();
    }
}

/// Has a stream of its own, so that solvers on different threads do not wait for each other.
class CudaBackend {
public:
    CudaBackend() { check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking)); }
    ~CudaBackend() { cudaStreamDestroy(stream_); }
    CudaBackend(const CudaBackend&) = delete;
    CudaBackend& operator=(const CudaBackend&) = delete;

    std::shared_ptr<void> allocate(size_t bytes) {
        void* memory = nullptr;
        check(cudaMalloc(&memory, bytes));
        std::shared_ptr<void> owner(memory, [](void* pointer) { cudaFree(pointer); });
        check(cudaMemsetAsync(memory, 0, bytes, stream_));
        return owner;
    }

    /// Pageable memory is staged before the call returns, so the caller may reuse it at once.
    void upload(void* device, const void* host, size_t bytes) {
        check(cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, stream_));
    }

    void download(void* host, const void* device, size_t rowBytes, size_t strideBytes, size_t rows) {
        check(cudaMemcpy2DAsync(host, strideBytes, device, strideBytes, rowBytes, rows,
                                cudaMemcpyDeviceToHost, stream_));
        check(cudaStreamSynchronize(stream_));
    }

    template <class Kernel>
    void launch(const Kernel& kernel) {
        const Index2 blocks = kernel.blocks();
        runTiles<<<dim3(blocks.x, blocks.y), dim3(Kernel::kThreadsX, Kernel::kThreadsY), 0, stream_>>>(
            kernel);
        check(cudaGetLastError());
    }

    /// A barrier over the device needs every block to be resident at once.
    template <class Kernel>
    int threadsFor(const Kernel& kernel) {
        int processors = 0;
        int blocksEach = 0;
        check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
        check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocksEach, runPhases<Kernel>, kPersistentBlock,
                                                            0));
        const int useful = (kernel.sitesPerColour() + kPersistentBlock - 1) / kPersistentBlock;
        return std::min(useful, processors * blocksEach) * kPersistentBlock;
    }

    template <class Kernel>
    void persist(Kernel kernel, int threads) {
        void* arguments[] = {&kernel};
        check(cudaLaunchCooperativeKernel(reinterpret_cast<const void*>(runPhases<Kernel>),
                                          dim3(threads / kPersistentBlock), dim3(kPersistentBlock), arguments,
                                          0, stream_));
    }

private:
    cudaStream_t stream_ = nullptr;
};

}  // namespace tapcut::gpu
