#include "gpu/cuda.h"
#include "gpu/cuda_backend.cuh"

namespace tapcut::gpu {

Accelerator openCuda() {
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaErrorInsufficientDriver) {
        throw DeviceError(text("no NVIDIA driver for CUDA ", CUDART_VERSION / 1000, " is installed"));
    }
    check(status);
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, 0));
    if (properties.major * 10 + properties.minor < 75) {
        throw DeviceError(text(properties.name, " is older than compute capability 7.5"));
    }
    check(cudaFree(nullptr));  // Creates the context now rather than in the first solve.
    return {properties.name, [] { return std::make_unique<DeviceSweeper<CudaBackend>>(); }};
}

}  // namespace tapcut::gpu
