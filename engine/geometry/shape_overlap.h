#pragma once

#include "engine/geometry/shape.h"

namespace headroom {

/// For telling whether two shapes show one object: the IoU of their rotated boxes if both have one,
/// since neighbours at a slant share most of their upright boxes, and otherwise of those.
inline double overlapOf(const Shape& a, const Shape& b)
{
    const double upright = intersectionOverUnion(a.box, b.box);
    return upright > 0 && a.rotated() && b.rotated()
               ? intersectionOverUnion(a.rectangle(), b.rectangle())
               : upright;
}

} // namespace headroom
