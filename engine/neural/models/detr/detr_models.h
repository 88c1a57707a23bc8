#pragma once

#include "engine/neural/models/registry.h"

namespace headroom::detr {

/// Its backbone also hands on the maps from `finestStride` up, of which DETR uses only the last.
std::shared_ptr<Detector> buildDetr(std::int64_t finestStride, const ModelOptions& options);

} // namespace headroom::detr
