#include "core/infer/devices.h"

#include <cmath>
#include <utility>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/setting_names.h"
#include "core/infer/sweep/cpu_sweeper.h"

namespace tapcut {
namespace {

// In values swept per CPU thread; the CPU does very roughly 1e9 a second.
constexpr double kWorthTransfers = 2e6;
constexpr double kWorthStarting = 2e9;

void checkAgainstCpu(const Accelerator& accelerator) {
    constexpr int kWidth = 71;
    constexpr int kHeight = 37;
    BinaryEnergy energy{{kWidth, kHeight}, {4, {kWidth, kHeight}}};
    for (size_t i = 0; i < energy.bias.size(); ++i) {
        energy.bias[i] = std::sin(static_cast<float>(i));
        for (size_t d = 0; d < 4; ++d) energy.weights[d][i] = 0.03F * static_cast<float>((i + d) % 7);
    }
    for (const Method method : {Method::Tap3, Method::BeliefPropagation}) {
        const auto solve = [&](sweep::Sweeper& sweeper) {
            sweep::Grid grid;
            grid.load(energy, method, 1);
            sweeper.run(grid, {10, 0, 0, 0, {}});
            return grid.probability();
        };
        sweep::CpuSweeper cpu;
        const Plane<float> expected = solve(cpu);
        const Plane<float> actual = solve(*accelerator.makeSweeper());
        for (size_t i = 0; i < expected.size(); ++i) {
            if (!(std::abs(actual[i] - expected[i]) < 1e-4F)) {
                throw DeviceError(text(accelerator.name, " disagrees with the CPU on a test problem"));
            }
        }
    }
}

}  // namespace

Devices::Devices(std::function<Accelerator()> open, std::function<void(const std::string&)> tell)
    : open_(std::move(open)), tell_(std::move(tell)) {}

Devices::~Devices() {
    waitForStart();
}

void Devices::waitForStart() {
    if (background_.valid()) background_.wait();
}

void Devices::start() {
    std::call_once(started_, [this] {
        try {
            Accelerator accelerator = open_();
            checkAgainstCpu(accelerator);
            const std::lock_guard lock(mutex_);
            accelerator_ = std::move(accelerator);
            ready_ = true;
        } catch (const DeviceError& error) {
            const std::lock_guard lock(mutex_);
            fault_ = error.what();
        }
    });
}

void Devices::startInBackground() {
    background_ = std::async(std::launch::async, [this] {
        start();
        if (gpuName().empty()) reportFault({});
    });
}

const Accelerator* Devices::choose(Device device, const sweep::Plan& plan, int sweeps) {
    if (device == Device::Cpu) return nullptr;
    if (device == Device::Cuda) {
        start();
        const std::lock_guard lock(mutex_);
        if (!ready_)
            throw DeviceError(
                text("CUDA cannot be used: ", fault_, ". Use ", nameOf(Setting::Device), " auto or cpu."));
        return &accelerator_;
    }
    const double work = static_cast<double>(plan.layout.size()) / 7 * sweeps / threadCount();
    if (work >= kWorthStarting && !background_.valid()) {
        start();
        if (gpuName().empty()) reportFault({});
    }
    const std::lock_guard lock(mutex_);
    return ready_ && work >= kWorthTransfers ? &accelerator_ : nullptr;
}

void Devices::reportFault(const std::string& reason) {
    const std::lock_guard lock(mutex_);
    ready_ = false;
    if (fault_.empty()) fault_ = reason;
    if (tell_) std::exchange(tell_, nullptr)(text("Working on the CPU: ", fault_, "."));
}

std::string Devices::gpuName() const {
    const std::lock_guard lock(mutex_);
    return ready_ ? accelerator_.name : std::string();
}

}  // namespace tapcut
