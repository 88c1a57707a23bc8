#pragma once

#include "engine/core/monitor.h"
#include "engine/dataset/dataset.h"

namespace headroom {

struct ExportCounts {
    std::size_t images = 0;
    std::size_t boxes = 0;
};

/// Writes `annotations/instances_<split>.json` and copies the images to `images/<split>/`.
/// Unlabelled images are left out, since COCO would present them as empty.
ExportCounts exportCoco(const Dataset& dataset, const Path& folder, const Monitor& monitor);

} // namespace headroom
