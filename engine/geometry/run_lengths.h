#pragma once

#include "engine/geometry/box.h"

namespace headroom {

/// A bitmap in COCO's run-length encoding: down each column in turn, the counts alternate between
/// pixels that are clear and pixels that are set, starting with clear ones.
struct RunLengths {
    Size size;
    std::vector<std::int64_t> counts;

    /// The number of pixels that are set.
    std::int64_t area() const;
    /// The smallest box around those.
    Box extent() const;
    bool contains(Point point) const;
    /// Clears the pixels whose centres lie outside `window`.
    RunLengths clipped(const Box& window) const;

    bool operator==(const RunLengths&) const = default;
};

} // namespace headroom
