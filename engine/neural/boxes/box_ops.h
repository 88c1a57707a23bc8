#pragma once

#include "engine/geometry/box.h"
#include "engine/neural/torch.h"

// In tensors, a box is x1, y1, x2, y2 along the last dimension. The other dimensions broadcast.
namespace headroom {

/// -> [boxes, 4], on the CPU
Tensor toCorners(std::span<const Box> boxes);

/// From a row that starts with the corners.
inline Box boxOf(const at::TensorAccessor<float, 1>& corners)
{
    return {corners[0], corners[1], corners[2] - corners[0], corners[3] - corners[1]};
}

/// [..., 4] -> [..., 2]
Tensor centresOf(const Tensor& boxes);
Tensor sizesOf(const Tensor& boxes);

/// To and from centre x, centre y, width and height. [..., 4] -> [..., 4]
Tensor toCentres(const Tensor& boxes);
Tensor fromCentres(const Tensor& centred);

/// [..., 4], [..., 4] -> [...]
Tensor boxIou(const Tensor& a, const Tensor& b);

/// Generalised IoU (Rezatofighi et al., 2019), which has a gradient for disjoint boxes too.
/// [..., 4], [..., 4] -> [...]
Tensor generalisedBoxIou(const Tensor& a, const Tensor& b);

/// Whether each point lies in each box, with narrower boxes widened to `leastSide`.
/// [..., B, 4], [..., P, 2] -> [..., B, P]
Tensor containsPoints(const Tensor& boxes, const Tensor& points, double leastSide = 0);

/// Whether each point lies in any of its image's boxes.
/// [N, B, 4], [P, 2] or [N, P, 2] -> [N, P]
Tensor isInAny(const Tensor& boxes, const Tensor& points);

/// An image's boxes are compared with its points this many pairs at a time, so a crowd takes no
/// more memory.
inline constexpr std::int64_t usualPairsPerChunk = 131'072;

/// How many boxes to compare at once with that many points.
inline std::int64_t chunkFor(std::int64_t points, std::int64_t pairs = usualPairsPerChunk)
{
    return std::max<std::int64_t>(1, pairs / points);
}

} // namespace headroom
