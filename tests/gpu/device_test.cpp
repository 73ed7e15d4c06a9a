#include "core/infer/devices.h"
#include "core/infer/marginals.h"
#include "gpu/cuda.h"
#include "tests/gpu/host_backend.h"
#include "tests/support/random_energy.h"
#include "tests/support/suite.h"
#include "tests/support/sweeper_checks.h"

using namespace tapcut;
using namespace tapcut::test;

class DeviceTest : public QObject {
    Q_OBJECT

    using Emulated = gpu::DeviceSweeper<HostBackend<false>>;

    /// The start-up check takes four launches.
    static Accelerator emulated(int failingLaunch) {
        return {"Emulated GPU", [failingLaunch] {
                    auto sweeper = std::make_unique<Emulated>();
                    sweeper->backend().failingLaunch = failingLaunch;
                    return sweeper;
                }};
    }

    static void compareWithCpu(Devices& devices) {
        BinaryEnergy energy = randomBinaryEnergy(131, 53, 4, 0.4F, 1);
        for (const Method method :
             {Method::MeanField, Method::Tap2, Method::Tap3, Method::BeliefPropagation}) {
            MarginalSolver mixed;
            MarginalSolver cpu;
            for (const Device device : {Device::Cuda, Device::Cpu, Device::Cuda, Device::Cuda}) {
                energy.bias(40, 30) += 1;
                const Marginals actual = mixed.solve(energy, {.method = method,
                                                              .iterations = 5,
                                                              .tolerance = 0,
                                                              .device = device,
                                                              .devices = &devices});
                const Marginals expected =
                    cpu.solve(energy, {.method = method, .iterations = 5, .tolerance = 0});
                QCOMPARE(actual.summary.onGpu, device == Device::Cuda);
                for (size_t i = 0; i < energy.bias.size(); ++i) {
                    TAPCUT_BELOW(std::abs(actual.probability[0][i] - expected.probability[0][i]), 1e-4);
                }
            }
        }
    }

private slots:
    void kernelsMatchTheLiteralEquationsInEitherThreadOrder() {
        const std::vector<Check> forward = checkSweeper([] { return std::make_unique<Emulated>(); });
        const std::vector<Check> backward =
            checkSweeper([] { return std::make_unique<gpu::DeviceSweeper<HostBackend<true>>>(); });
        TAPCUT_BELOW(100, forward.size());
        for (size_t index = 0; index < forward.size(); ++index) {
            QVERIFY2(forward[index].passed(), forward[index].name.c_str());
            QVERIFY2(forward[index].error == backward[index].error, forward[index].name.c_str());
        }
    }

    void aStrokeUploadsItsRowsAndSweepsShareLaunches() {
        BinaryEnergy energy = randomBinaryEnergy(60, 160, 4, 0.4F, 1);
        sweep::Grid grid;
        Emulated sweeper;
        grid.load(energy, Method::MeanField, 1);
        sweeper.run(grid, {.sweeps = 16});
        QCOMPARE(sweeper.backend().launches, 4);
        const size_t everything = std::exchange(sweeper.backend().uploadedBytes, 0);
        energy.bias(30, 80) = 9;
        grid.load(energy, Method::MeanField, 1);
        sweeper.run(grid, {.sweeps = 16});
        TAPCUT_BELOW(sweeper.backend().uploadedBytes, everything / 15.0);
        TAPCUT_BELOW(0.99, grid.probability()(30, 80));
    }

    void workMovesFreelyBetweenDevices() {
        Devices devices([] { return emulated(-1); }, {});
        compareWithCpu(devices);
    }

    void realDeviceAgreesWithTheCpu() {
        if (const QString reason = errorOf(gpu::openCuda); !reason.isEmpty()) QSKIP(qPrintable(reason));
        Devices devices(gpu::openCuda, {});
        compareWithCpu(devices);
    }

    void aFaultFallsBackAndIsToldOnce() {
        const BinaryEnergy energy = randomBinaryEnergy(640, 480, 4, 0.4F, 1);
        QStringList told;
        Devices devices([] { return emulated(5); },
                        [&](const std::string& notice) { told << notice.c_str(); });
        SolverOptions options{.method = Method::MeanField,
                              .iterations = 500,
                              .tolerance = 0,
                              .device = Device::Cuda,
                              .devices = &devices};
        TAPCUT_CONTAINS(errorOf([&] { MarginalSolver().solve(energy, options); }), "planted fault");
        options.device = Device::Auto;
        const Marginals rescued = MarginalSolver().solve(energy, options);
        QVERIFY(!MarginalSolver().solve(energy, options).summary.onGpu);
        QCOMPARE(told, QStringList{"Working on the CPU: planted fault."});
        options.devices = nullptr;
        QVERIFY(rescued.probability == MarginalSolver().solve(energy, options).probability);
    }

    void shortWorkDoesNotStartTheDevice() {
        int starts = 0;
        Devices devices([&]() -> Accelerator { throw DeviceError(text("no driver, start ", ++starts)); }, {});
        const BinaryEnergy energy = randomBinaryEnergy(64, 48, 4, 0.4F, 1);
        MarginalSolver().solve(energy, {.devices = &devices});
        QCOMPARE(starts, 0);
        TAPCUT_CONTAINS(
            errorOf([&] { MarginalSolver().solve(energy, {.device = Device::Cuda, .devices = &devices}); }),
            "no driver");
    }

    void aDeviceThatComputesWronglyIsNotUsed() {
        struct Idle : sweep::Sweeper {
            bool supports(const sweep::Plan& /*plan*/) const override { return true; }
            Summary run(sweep::Grid& /*grid*/, const sweep::Run& /*run*/) override { return {}; }
        };
        Devices devices([] { return Accelerator{"Idle", [] { return std::make_unique<Idle>(); }}; }, {});
        TAPCUT_CONTAINS(errorOf([&] { devices.choose(Device::Cuda, {}, 1); }), "disagrees with the CPU");
    }
};

TAPCUT_SUITE(DeviceTest)
#include "device_test.moc"
