#pragma once

#include "engine/core/monitor.h"
#include "engine/dataset/skeleton.h"
#include "engine/options/settings.h"
#include "engine/planning/forecast.h"

namespace headroom {

/// The profile of the model that `settings` would train, on the device that they would choose.
/// A fine level that is left to `auto` is off.
///
/// The first time, a worker measures it. After that it comes from the user's cache, until the
/// worker or the driver is replaced.
Profile profileFor(const Settings& settings, const std::vector<Skeleton>& classes,
                   const Monitor& monitor);

/// All that a new job could have on the profile's devices, as the system and the driver say.
Memory availableMemoryFor(const Profile& profile);

} // namespace headroom
