#pragma once

#include "engine/core/path.h"
#include "engine/imaging/image_header.h"
#include "engine/imaging/to_rgb.h"

// HEIC and AVIF, which share their container. Their pictures come upright and in 8 bits.

namespace headroom {

/// Takes any bytes.
ImageHeader heifHeader(std::string_view bytes);

Samples decodeHeif(std::string_view bytes, const Path& file);

} // namespace headroom
