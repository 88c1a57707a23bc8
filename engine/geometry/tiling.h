#pragma once

#include "engine/geometry/box.h"

namespace headroom {

/// The windows in which a tiled model looks at an image, row by row, in whole pixels.
///
/// They are squares of side `tile`, or as large as the image where that is smaller. They are
/// spread evenly, so that neighbours share at least a quarter of a side.
std::vector<Box> tilesOf(Size image, int tile);

} // namespace headroom
