#pragma once

#include "engine/core/monitor.h"
#include "engine/options/settings.h"

namespace headroom {

/// Settings that learn the sample quickly on a CPU, with no download.
Settings sampleSettings();

/// Creates a project of generated images in a new or empty folder, with `sampleSettings` in its
/// `settings.yaml`.
void createSampleProject(const Path& folder, const Monitor& monitor, int imageCount = 300);

} // namespace headroom
