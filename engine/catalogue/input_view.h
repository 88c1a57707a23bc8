#pragma once

#include "engine/geometry/box.h"

#include <optional>

namespace headroom {

/// How a network is shown an image: whole and resized, or in tiles at its own resolution.
struct InputView {
    int size = 0;            ///< The longest side after resizing. Unused with tiles.
    std::optional<int> tile; ///< The side of a tile.
    int sizeMultiple = 32;   ///< What the network needs the sides of its input to be multiples of.

    bool isTiled() const { return tile.has_value(); }
    /// The longest side that an input can have, before padding.
    int side() const { return tile.value_or(size); }

    /// What the lengths in an image are multiplied by.
    double scaleFor(Size image) const
    {
        return tile ? 1 : static_cast<double>(size) / image.longestSide();
    }

    /// Of the resized image or of each of its tiles, before padding.
    Size inputFor(Size image) const
    {
        return tile ? Size{std::min(*tile, image.width), std::min(*tile, image.height)}
                    : fitted(image, size);
    }

    Size padded(Size input) const { return aligned(input, sizeMultiple); }

    bool operator==(const InputView&) const = default;
};

} // namespace headroom
