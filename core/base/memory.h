#pragma once

#include <string>

namespace tapcut {

/// Throws before `what` would take more than the machine, or a limit on this process, allows.
void requireMemory(double bytes, const std::string& what, const std::string& remedy);

/// Makes the allocator keep freed planes, because faulting fresh pages in costs more than filling them.
void keepFreedMemory();

}  // namespace tapcut
