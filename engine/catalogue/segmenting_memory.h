#pragma once

#include "engine/core/units.h"

namespace headroom {

/// What click to segment needs on a card, besides the context. gpu-check holds it to this.
inline constexpr Bytes segmentingMemory = 600 * mebibyte;

} // namespace headroom
