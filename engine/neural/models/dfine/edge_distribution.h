#pragma once

#include "engine/neural/torch.h"

// D-FINE predicts each edge of a box as a distribution over how far it lies from the same edge of a
// reference box. Boxes here are centre x, centre y, width and height, as shares of the input.
namespace headroom::dfine {

inline constexpr std::int64_t edgeBins = 33;

/// Logits [..., 4, bins] and reference boxes [..., 4] -> the expected boxes [..., 4]
Tensor expectedBoxes(const Tensor& edges, const Tensor& references);

/// For each edge, the distribution on two neighbouring bins whose expectation is the box's, as far
/// as the bins reach. [..., 4], [..., 4] -> [..., 4, bins]
Tensor edgeTargets(const Tensor& boxes, const Tensor& references);

} // namespace headroom::dfine
