// Checks every CUDA kernel against the literal equations. Exits with 77, "skipped", without a device.
#include <cstdio>

#include "core/base/error.h"
#include "gpu/cuda.h"
#include "tests/support/sweeper_checks.h"

int main() {
    using namespace tapcut;
    Accelerator accelerator;
    try {
        accelerator = gpu::openCuda();
    } catch (const DeviceError& error) {
        std::printf("skipped: %s\n", error.what());
        return 77;
    }
    std::printf("%s\n", accelerator.name.c_str());
    int passed = 0;
    int failed = 0;
    for (const test::Check& check : test::checkSweeper(accelerator.makeSweeper)) {
        ++(check.passed() ? passed : failed);
        std::printf("%s %-60s error %.2g\n", check.passed() ? "ok  " : "FAIL", check.name.c_str(),
                    check.error);
    }
    std::printf("%d passed, %d failed\n", passed, failed);
    return failed == 0 ? 0 : 1;
}
