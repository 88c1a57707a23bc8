#pragma once

#include "engine/core/path.h"

#include <cstdint>
#include <string>

// The few calls that differ between operating systems.
namespace headroom {

/// Logical cores that this process may use, given its affinity and its container's quota.
int usableCores();

std::int64_t processId();
Path programFolder();
std::string systemName();

/// Whether standard error is a terminal that a line can be redrawn on.
bool errorStreamIsTerminal();

/// Keeps Windows from going to sleep for as long as this thread lives.
void keepAwake();

} // namespace headroom
