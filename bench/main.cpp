// Usage: tapcut_bench DATA [SECTION...]
#include <QApplication>
#include <QStandardPaths>
#include <cstdio>

#include "bench/bench.h"
#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/infer/sweep/cpu_sweeper.h"

namespace tapcut::bench {

void report(const std::string& what, double milliseconds, const std::string& note) {
    std::printf("  %-50s %9.1f ms  %s\n", what.c_str(), milliseconds, note.c_str());
    std::fflush(stdout);
}

void compare(const std::string& what, double ours, const std::string& peer, double theirs) {
    report(what, ours,
           QString::asprintf("%6.1fx  %s: %.1f ms", theirs / ours, peer.c_str(), theirs).toStdString());
}

}  // namespace tapcut::bench

int main(int argc, char** argv) {
    using namespace tapcut;
    using namespace tapcut::bench;
    const std::vector<std::pair<const char*, void (*)(const Path&)>> sections = {
        {"sweeps", sweeps},     {"convergence", convergence}, {"stereo", stereo}, {"prompts", prompts},
        {"large", largeImages}, {"learning", learning},       {"window", window}};
    if (argc < 2) {
        std::printf("Usage: tapcut_bench DATA [SECTION...]\nSections:");
        for (const auto& [name, run] : sections) std::printf(" %s", name);
        std::printf("\n");
        return 2;
    }
    qputenv("QT_QPA_PLATFORM", "offscreen");
    QStandardPaths::setTestModeEnabled(true);
    const QApplication application(argc, argv);
    keepFreedMemory();
    const QStringList wanted = QApplication::arguments().mid(2);
    std::printf("%s, %d threads\n", sweep::simdTargetName().c_str(), threadCount());
    try {
        for (const auto& [name, run] : sections) {
            if (!wanted.empty() && !wanted.contains(name)) continue;
            std::printf("%s\n", name);
            run(argv[1]);
        }
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
