#pragma once

#include "engine/formats/json_values.h"

namespace headroom {

/// Adds the regions of one picture, in shares of its sides. The full export has a region's numbers
/// in "value", and the minimal one in the region itself.
void readLabelStudioRegions(const Json& regions, ParsedImage& image);

} // namespace headroom
