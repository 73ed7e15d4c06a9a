// The one memory budget, which all running jobs share.
#pragma once

#include <filesystem>
#include <string>

namespace tapcut {

/// Throws before `what` would take more than the machine, or a limit on this process, allows.
void requireMemory(double bytes, const std::string& what, const std::string& remedy);

/// A job's share of the budget. Making one waits until earlier jobs have left room; a job that asks for
/// more than there is runs alone. A thread holds one at most.
class MemoryShare {
public:
    explicit MemoryShare(double bytes);
    ~MemoryShare();
    MemoryShare(const MemoryShare&) = delete;
    MemoryShare& operator=(const MemoryShare&) = delete;

private:
    double bytes_;
};

double memoryBudget();

/// The lowest limit on the control groups that `membership` lists and on those above them, which is where
/// Slurm, systemd and containers put theirs. Infinite if there is none.
double controlGroupLimit(const std::filesystem::path& membership = "/proc/self/cgroup",
                         const std::filesystem::path& mount = "/sys/fs/cgroup");

/// Makes the allocator keep freed planes, because faulting fresh pages in costs more than filling them.
void keepFreedMemory();

}  // namespace tapcut
