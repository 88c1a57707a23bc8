#pragma once

#include "engine/core/monitor.h"

namespace headroom {

/// Unpacks the zip that holds the CUDA worker and its libraries into this installation, wholly or
/// not at all, and returns their folder.
Path addCudaArchive(const Path& archive, const Monitor& monitor);

} // namespace headroom
