#pragma once

#include "engine/core/path.h"

#include <optional>
#include <vector>

namespace headroom {

/// A PNG whose pixels are indices into a palette. The decoders give only its colours.
struct PalettePng {
    std::vector<int> colours;    ///< 0xRRGGBB
    std::string withGreyPalette; ///< The same file, in which each pixel's grey is its index.

    /// Empty for any other file.
    static std::optional<PalettePng> of(std::string bytes);
};

} // namespace headroom
