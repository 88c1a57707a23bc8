#pragma once

#include "engine/neural/stepping/replica.h"

namespace headroom {

/// Per image, for a batch that is to take the usual time.
inline constexpr std::int64_t typicalObjects = 8;

/// Noise with objects of class 0 at random places, for measuring and checking without any file.
/// The same arguments give the same batch.
Batch syntheticBatch(Size canvas, std::int64_t images, std::int64_t objectsPerImage,
                     std::int64_t seed = 0);

} // namespace headroom
