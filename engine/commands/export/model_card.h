#pragma once

#include "engine/commands/export/export_model.h"
#include "engine/project/run_folder.h"

namespace headroom {

/// Markdown that says what the file is, how to use it, and where it comes from. It names no path
/// of this machine.
std::string modelCardOf(const ExportedModel& exported, const std::optional<RunFolder>& run);

} // namespace headroom
