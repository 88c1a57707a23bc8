#pragma once

#include "engine/dataset/geometry.h"
#include "engine/neural/torch.h"

// In tensors, a box is x1, y1, x2, y2 along the last dimension. The other dimensions broadcast.
namespace headroom {

/// -> [boxes, 4], on the CPU
Tensor toCorners(std::span<const Box> boxes);

/// [..., 4], [..., 4] -> [...]
Tensor boxIou(const Tensor& a, const Tensor& b);

/// Generalised IoU (Rezatofighi et al., 2019), which has a gradient for disjoint boxes too.
/// [..., 4], [..., 4] -> [...]
Tensor generalisedBoxIou(const Tensor& a, const Tensor& b);

/// Whether each point lies in each box, with narrower boxes widened to `leastSide`.
/// [B, 4], [P, 2] -> [B, P]
Tensor containsPoints(const Tensor& boxes, const Tensor& points, double leastSide = 0);

} // namespace headroom
