#include "core/base/memory.h"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <fstream>
#include <mutex>

#include "core/base/error.h"

namespace tapcut {
namespace {

struct Ledger {
    std::mutex mutex;
    std::condition_variable changed;
    double lent = 0;
    long nextTicket = 0;  ///< Jobs start in turn, so that small ones cannot starve a large one.
    long served = 0;
};

Ledger& ledger() {
    static Ledger one;
    return one;
}

double usableBytes() {
    const auto pageSize = static_cast<double>(sysconf(_SC_PAGESIZE));
    double bytes = std::min(static_cast<double>(sysconf(_SC_PHYS_PAGES)) * pageSize, controlGroupLimit());
    double mappedPages = 0;
    std::ifstream("/proc/self/statm") >> mappedPages;
    rlimit limit{};
    // The libraries count against a limit on the address space too.
    if (getrlimit(RLIMIT_AS, &limit) == 0)
        bytes = std::min(bytes, static_cast<double>(limit.rlim_cur) - mappedPages * pageSize);
    if (getrlimit(RLIMIT_DATA, &limit) == 0) bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
    return bytes;
}

}  // namespace

double controlGroupLimit(const std::filesystem::path& membership, const std::filesystem::path& mount) {
    double lowest = HUGE_VAL;
    std::ifstream lines(membership);
    for (std::string number, controllers, group; std::getline(lines, number, ':') &&
                                                 std::getline(lines, controllers, ':') &&
                                                 std::getline(lines, group);) {
        if (!controllers.empty() && controllers != "memory") continue;
        std::filesystem::path folder = mount / controllers;
        for (const std::filesystem::path& step : std::filesystem::path(group)) {
            folder /= step.relative_path();
            for (const char* file : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
                if (double limit = 0; std::ifstream(folder / file) >> limit) lowest = std::min(lowest, limit);
            }
        }
    }
    return lowest;
}

double memoryBudget() {
    static const double budget = 0.9 * usableBytes();
    return budget;
}

void requireMemory(double bytes, const std::string& what, const std::string& remedy) {
    if (bytes <= memoryBudget()) return;
    throw Error(text(what, " needs ", fixed(bytes / 1e9, 1), " GB of memory, but only ",
                     fixed(memoryBudget() / 1e9, 1), " GB can be used here. ", remedy));
}

MemoryShare::MemoryShare(double bytes) : bytes_(std::floor(std::min(bytes, memoryBudget()))) {
    Ledger& book = ledger();
    std::unique_lock lock(book.mutex);
    const long ticket = book.nextTicket++;
    book.changed.wait(lock, [&] { return book.served == ticket && book.lent + bytes_ <= memoryBudget(); });
    book.lent += bytes_;
    ++book.served;
    book.changed.notify_all();
}

MemoryShare::~MemoryShare() {
    const std::lock_guard lock(ledger().mutex);
    ledger().lent -= bytes_;
    ledger().changed.notify_all();
}

void keepFreedMemory() {
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
    memoryBudget();  // Before any job has mapped memory of its own.
}

}  // namespace tapcut
