#include "core/base/memory.h"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iomanip>

#include "core/base/error.h"

namespace tapcut {
namespace {

double usableBytes() {
    double bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
    rlimit limit{};
    if (getrlimit(RLIMIT_AS, &limit) == 0) bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
    if (double container = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> container) {
        bytes = std::min(bytes, container);
    }
    return bytes;
}

}  // namespace

void requireMemory(double bytes, const std::string& what, const std::string& remedy) {
    static const double usable = 0.9 * usableBytes();
    if (bytes <= usable) return;
    throw Error(text(what, " needs ", std::fixed, std::setprecision(1), bytes / 1e9,
                     " GB of memory, but only ", usable / 1e9, " GB can be used here. ", remedy));
}

void keepFreedMemory() {
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
}

}  // namespace tapcut
