#include <opencv2/imgproc.hpp>
#include <thread>

#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "tests/support/pictures.h"
#include "tests/support/suite.h"

using namespace tapcut;
using namespace tapcut::test;

class SharingTest : public QObject {
    Q_OBJECT

private slots:
    void aFailureLeavesTheLoopsBesideItWhole() {
        std::atomic<int> cutShort = 0;
        for (int round = 0; round < 30; ++round) {
            const auto body = [&](int index) {
                std::this_thread::sleep_for(std::chrono::microseconds(index == 0 ? 500 : 0));
                if (index == 0) throw Error("one failed");
                std::atomic<int> done = 0;
                parallelFor(50, [&](int) {
                    std::this_thread::sleep_for(std::chrono::microseconds(30));
                    ++done;
                });
                cutShort += done < 50 ? 1 : 0;
            };
            QCOMPARE(errorOf([&] { parallelFor(4, body); }), "one failed");
        }
        QCOMPARE(cutShort, 0);
    }

    void aLibrarysFailureNamesTheFile() {
        cv::Mat result;
        TAPCUT_CONTAINS(errorOf([&] { naming("a.png", [&] {
                                          cv::resize(cv::Mat(), result, {1, 1});
                                      }); }),
                        "a.png: cannot be processed");
        TAPCUT_CONTAINS(errorOf([] { naming("a.png", [] { throw std::bad_alloc(); }); }),
                        "a.png: Memory ran out");
    }

    void jobsTogetherStayWithinTheBudget() {
        std::atomic<int> tenthsInUse = 0;
        std::atomic<bool> exceeded = false;
        std::vector<std::thread> jobs;
        for (const int tenths : {4, 4, 4, 30, 1, 7, 4, 2}) {
            jobs.emplace_back([&, tenths] {
                const MemoryShare share(memoryBudget() * tenths / 10);
                if ((tenthsInUse += std::min(tenths, 10)) > 10) exceeded = true;
                std::this_thread::sleep_for(std::chrono::milliseconds(10));
                tenthsInUse -= std::min(tenths, 10);
            });
        }
        for (std::thread& job : jobs) job.join();
        QVERIFY(!exceeded);
    }

    void limitsOfEnclosingControlGroupsCount() {
        const Scratch scratch;
        writeFile(scratch / "fs/slurm/memory.max", "4000\n");
        writeFile(scratch / "fs/slurm/job/memory.max", "max\n");
        writeFile(scratch / "fs/other/memory.max", "5\n");
        writeFile(scratch / "fs/memory/job/memory.limit_in_bytes", "3000\n");
        for (const auto& [membership, limit] : {std::pair{"0::/slurm/job\n", 4000.0},
                                                {"3:cpu:/other\n2:memory:/job/step\n", 3000.0},
                                                {"0::/\n", HUGE_VAL}}) {
            writeFile(scratch / "cgroup", membership);
            QCOMPARE(controlGroupLimit(scratch / "cgroup", scratch / "fs"), limit);
        }
    }
};

TAPCUT_SUITE(SharingTest)
#include "sharing_test.moc"
