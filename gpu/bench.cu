// Times 100 full sweeps on the GPU, beside a plain kernel that is launched once per sweep.
#include <cstdio>

#include "core/base/stopwatch.h"
#include "gpu/cuda.h"
#include "gpu/cuda_backend.cuh"
#include "tests/support/random_energy.h"

namespace tapcut::gpu {
namespace {

constexpr int kSweeps = 100;

template <class Work>
double bestMilliseconds(Work work) {
    double best = 1e30;
    for (int repeat = 0; repeat < 6; ++repeat) {
        const Stopwatch watch;
        work();
        best = std::min(best, watch.milliseconds());
    }
    return best;
}

template <int Order>
__global__ void plainSweep(sweep::Layout layout, float* data, ptrdiff_t from, ptrdiff_t to) {
    const auto x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
    const auto y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
    if (x >= layout.width || y >= layout.height) return;
    const sweep::Stencil stencil{1, -1, layout.rowStride(), layout.pitch()};
    float* site = data + layout.site(x, y);
    sweep::scalar::Couplings<Order, 4> couplings;
    couplings.read(site, stencil);
    site[to] = site[from] + couplings.change(site[from], couplings.localField(site + from, stencil));
}

template <int Order>
double timePlain(sweep::Grid& grid) {
    const sweep::Layout layout = grid.plan().layout;
    CudaBackend backend;
    const std::shared_ptr<void> memory = backend.allocate(layout.size() * sizeof(float));
    backend.upload(memory.get(), grid.data(), layout.size() * sizeof(float));
    check(cudaDeviceSynchronize());
    return bestMilliseconds([&] {
        ptrdiff_t from = grid.plan().marginalChannel() * layout.pitch();
        ptrdiff_t to = grid.plan().workChannel() * layout.pitch();
        const dim3 blocks((layout.width + 31) / 32, (layout.height + 7) / 8);
        for (int index = 0; index < kSweeps; ++index) {
            plainSweep<Order><<<blocks, dim3(32, 8)>>>(layout, static_cast<float*>(memory.get()), from, to);
            std::swap(from, to);
        }
        check(cudaDeviceSynchronize());
    });
}

template <class AnyEnergy>
void report(const AnyEnergy& energy, Method method) {
    sweep::Grid grid;
    grid.load(energy, method, 1);
    DeviceSweeper<CudaBackend> sweeper;
    const sweep::Run run{kSweeps, 0, 0, 0, {}};
    const double whole = bestMilliseconds([&] {
        std::fill(grid.edited().begin(), grid.edited().end(), 1);
        sweeper.run(grid, run);
    });
    const double resident = bestMilliseconds([&] { sweeper.advance(grid.plan(), run); });
    std::printf("%4dx%-4d %2d labels %-5s %9.3f ms, with transfers %9.3f ms", energy.width(), energy.height(),
                std::max(grid.plan().labels, 2), nameOf(method).option, resident, whole);
    if (grid.plan().simultaneous() && method != Method::Tap2) {
        const double plain = method == Method::Tap3 ? timePlain<3>(grid) : timePlain<1>(grid);
        std::printf(", plain kernel %9.3f ms (%.2fx)", plain, plain / resident);
    }
    std::printf("\n");
}

void reportAll() {
    std::printf("%s, %d full sweeps, best of 6\n", openCuda().name.c_str(), kSweeps);
    for (const Index2 size : {Index2{640, 480}, Index2{4000, 3000}}) {
        const BinaryEnergy energy = test::randomBinaryEnergy(size.x, size.y, 4, 0.5F, 1);
        for (const MethodName& name : kMethodNames) {
            if (isMarginal(name.method)) report(energy, name.method);
        }
    }
    const Energy stereo = test::randomEnergy(384, 288, 2, 16, test::Tables::TruncatedLinear, 1, 1);
    report(stereo, Method::MeanField);
    report(stereo, Method::Tap2);
}

}  // namespace
}  // namespace tapcut::gpu

int main() {
    try {
        tapcut::gpu::reportAll();
    } catch (const tapcut::Error& error) {
        std::printf("cannot run: %s\n", error.what());
        return 1;
    }
}
