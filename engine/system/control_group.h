#pragma once

#include "engine/core/path.h"
#include "engine/system/memory.h"

#include <string_view>

namespace headroom {

/// The number after `key` in one of Linux's tables, such as /proc/meminfo, or 0.
std::int64_t kernelTableEntry(const Path& file, std::string_view key);

/// `machine`, cut down to the tightest limit of a process's control groups and their ancestors,
/// in version 1 or 2. `membership` is that process's `cgroup` file, and `root` the mount point.
HostMemory withinControlGroups(HostMemory machine, const Path& membership, const Path& root);

} // namespace headroom
