#pragma once

#include "engine/core/path.h"
#include "engine/options/settings.h"

#include <string>

namespace headroom {

/// The defaults, changed by the keys of a YAML file. A relative `weights` path is taken from the
/// file's folder.
Settings readConfig(const Path& file);

/// The same for text, as if it were in `file`.
Settings parseConfig(const std::string& text, const Path& file = {});

/// Every setting, so that the file keeps its meaning should a default change.
std::string toYaml(const Settings& settings);

} // namespace headroom
