#include "core/base/error.h"
#include "gpu/cuda.h"

namespace tapcut::gpu {

Accelerator openCuda() {
    throw DeviceError("this tapcut was built without the CUDA Toolkit");
}

}  // namespace tapcut::gpu
