#pragma once

#include "engine/allocator/page_pool.h"
#include "engine/core/path.h"
#include "engine/geometry/box.h"

namespace headroom {

/// From the first call on, this process keeps the pixels of all its images in the returned pool.
PagePool& imagePool();

inline Bytes rgbBytes(Size size)
{
    return 3 * size.pixels();
}

/// The most that `readImage` holds at once for a file of that upright size, its result included.
/// Reads only the file's header.
Bytes decodingBytes(const Path& file, Size upright);

} // namespace headroom
