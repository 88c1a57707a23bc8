#pragma once

#include "engine/options/option.h"

namespace headroom {

/// A run's settings after the changes made since it started. A learning rate that was given as a
/// number follows a change of batch, as `auto` does.
Settings adjusted(const Settings& initial, const Overrides& adjustments);

/// A sentence or two on what differs.
std::string describeAdjustment(const Settings& before, const Settings& after);

} // namespace headroom
