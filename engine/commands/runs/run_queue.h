#pragma once

#include "engine/core/monitor.h"
#include "engine/options/settings.h"

#include <span>

// The runs that wait their turn, as `queue/1.yaml` and so on in the project's folder.
namespace headroom {

/// A file that cannot be read is a notice.
std::vector<Settings> readQueue(const Path& project, const Monitor& monitor);
void writeQueue(const Path& project, std::span<const Settings> queue);

} // namespace headroom
