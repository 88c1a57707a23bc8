#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace headroom {

/// A class's colour as 0xRRGGBB. Okabe and Ito's palette, which stays distinct with the common
/// kinds of colour blindness, without its black.
constexpr std::uint32_t classColour(int label)
{
    constexpr std::array<std::uint32_t, 7> palette{0xE69F00, 0x56B4E9, 0x009E73, 0xF0E442,
                                                   0xCC79A7, 0xD55E00, 0x0072B2};
    return palette.at(static_cast<std::size_t>(label) % palette.size());
}

} // namespace headroom
