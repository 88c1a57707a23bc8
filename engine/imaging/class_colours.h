#pragma once

#include <cstdint>

namespace headroom {

/// A class's colour as 0xRRGGBB. The first seven are Okabe and Ito's, which stay distinct with the
/// common kinds of colour blindness. Each later one is as unlike all before it as can be, and they
/// repeat after more than a hundred.
std::uint32_t classColour(int label);

} // namespace headroom
