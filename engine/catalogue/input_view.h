#pragma once

#include "engine/geometry/box.h"

namespace headroom {

/// How a network is shown an image: whole and resized, or in tiles at its own resolution.
struct InputView {
    int size = 0; ///< The longest side after resizing. Unused with tiles.
    int tile = 0; ///< The side of a tile, or 0 for none.

    /// Of the resized image or of each of its tiles, before padding.
    Size inputFor(Size image) const
    {
        return tile > 0 ? Size{std::min(tile, image.width), std::min(tile, image.height)}
                        : fitted(image, size);
    }
};

} // namespace headroom
