#pragma once

#include "engine/core/monitor.h"
#include "engine/jobs/events.h"

namespace headroom {

/// Tries out, on the device that a run would choose, what Headroom's promises rest on. It works in
/// a temporary folder and downloads nothing. What fails is in the result, and is not thrown.
std::vector<CheckEvent> runSelfTest(const Monitor& monitor);

} // namespace headroom
