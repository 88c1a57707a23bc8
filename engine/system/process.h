#pragma once

#include "engine/core/path.h"

#include <cstdint>
#include <string>

// This process and the machine that it runs on.
namespace headroom {

/// Logical cores that this process may use, given its affinity and its container's quota.
int usableCores();

std::int64_t processId();
Path programFolder();
std::string systemName();

} // namespace headroom
