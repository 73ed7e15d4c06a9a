// Usage: tapcut_bench DATA [SECTION...]
#include <QApplication>
#include <QTemporaryDir>
#include <cstdio>

#include "bench/bench.h"
#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/infer/sweep/cpu_sweeper.h"
#include "core/io/weights/sam_weights.h"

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
        {"sweeps", sweeps},       {"convergence", convergence}, {"stereo", stereo},
        {"prompts", prompts},     {"large", largeImages},       {"network", network},
        {"precision", precision}, {"learning", learning},       {"window", window}};
    if (argc < 2) {
        std::printf("Usage: tapcut_bench DATA [SECTION...]\nSections:");
        for (const auto& [name, run] : sections) std::printf(" %s", name);
        std::printf("\n");
        return 2;
    }
    qputenv("QT_QPA_PLATFORM", "offscreen");
    // The weights stay where they are. The settings are new, and the embeddings are as cold as a new user's.
    qputenv("TAPCUT_WEIGHTS",
            (qEnvironmentVariableIsSet("TAPCUT_WEIGHTS") ? samFolder() : samFolder().parent_path()).c_str());
    const QTemporaryDir home;
    for (const char* name : {"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"})
        qputenv(name, home.path().toUtf8());
    const QApplication application(argc, argv);
    keepFreedMemory();
    const QStringList wanted = QApplication::arguments().mid(2);
    std::printf("%s, %d threads\n", sweep::simdTargetName().c_str(), threadCount());
    try {
        fetchSamWeights({});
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
