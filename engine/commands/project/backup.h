#pragma once

#include "engine/core/monitor.h"

#include <optional>

namespace headroom {

/// Copies labels, images and runs into a new or empty folder, as a project that depends on nothing
/// outside it. Returns the number of images.
///
/// The folder is no project until all is on the disk. This throws if an image of the project is
/// lost, and copies a damaged run as it is.
std::size_t backUpProject(const Path& project, const Path& folder, const Monitor& monitor);

/// When the copy was made that `restoreLabels` would bring back. Empty if the project's store is
/// sound, or if there is no such copy.
std::optional<std::string> restorableLabels(const Path& project);

/// Puts the latest automatic copy in the place of a damaged store, and returns when it was made.
std::string restoreLabels(const Path& project);

} // namespace headroom
