#pragma once

#include "engine/geometry/shape.h"

#include <span>

// Between masks and grids of pixels.
namespace headroom {

/// The pixels of a grid at the origin whose centres the mask covers. Polygons are drawn as COCO's
/// evaluation draws them, to a fifth of a pixel.
RunLengths rasterised(const Mask& mask, Size grid);

/// The smallest grid at the origin that holds what lies in `box`.
inline Size gridHolding(const Box& box)
{
    return {static_cast<int>(std::ceil(std::max(box.right(), 1.0))),
            static_cast<int>(std::ceil(std::max(box.bottom(), 1.0)))};
}

/// In pixels of their image.
struct MaskOverlap {
    double first = 0;
    double second = 0;
    double shared = 0;

    static MaskOverlap of(const Mask& first, const Mask& second);

    double iou() const { return shared > 0 ? shared / (first + second - shared) : 0; }
};

/// The region where a map of probabilities that covers `window` is above a half, as polygons. It is
/// interpolated between the centres of its cells, by marching squares. `shares` are in reading
/// order.
Mask maskStretchedOver(const Box& window, std::span<const float> shares, Size grid);

/// The pixels of `image` where a map of logits that covers `window` is positive, after bilinear
/// interpolation. `logits` are in reading order.
RunLengths positiveRegionOf(std::span<const float> logits, Size grid, const Box& window,
                            Size image);

/// With a coarse bitmap for its mask, which takes a tenth of an outline's room in a run's log.
Shape sketchOf(const Shape& shape);

} // namespace headroom
