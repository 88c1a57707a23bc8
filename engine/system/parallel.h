#pragma once

#include "engine/core/monitor.h"

namespace headroom {

/// Calls `work` with each index below `count`, on all cores. The monitor is used on the caller's
/// thread alone. The first exception ends the work and is rethrown.
void forEachInParallel(std::size_t count, const std::string& activity, const Monitor& monitor,
                       const std::function<void(std::size_t)>& work);

} // namespace headroom
