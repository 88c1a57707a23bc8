#pragma once

#include "engine/core/path.h"
#include "engine/core/units.h"

#include <cstdint>
#include <string>

// The few calls that differ between operating systems.
namespace headroom {

struct ProcessMemory {
    Bytes resident = 0;
    Bytes peakResident = 0;
};

/// This process's memory, as the operating system counts it.
ProcessMemory processMemory();

struct HostMemory {
    Bytes total = 0;
    Bytes available = 0;
};

/// The machine's memory, or its container's where that is less.
HostMemory hostMemory();

/// Logical cores that this process may use, given its affinity and its container's quota.
int usableCores();

std::int64_t processId();
Path programFolder();
std::string systemName();

/// Whether standard error is a terminal that a line can be redrawn on.
bool errorStreamIsTerminal();

/// Makes the C allocator keep freed blocks. A training step frees and takes back the same
/// hundreds of megabytes, and fresh pages would have to be faulted in each time.
void keepFreedMemory();

} // namespace headroom
