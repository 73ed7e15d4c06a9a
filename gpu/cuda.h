#pragma once

#include "core/infer/devices.h"

namespace tapcut::gpu {

/// Starts the first CUDA device, which can take a second. Throws DeviceError with the reason if it cannot.
Accelerator openCuda();

}  // namespace tapcut::gpu
