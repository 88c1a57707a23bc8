#pragma once

#include "engine/neural/torch.h"

// How a point gives its distances to the four sides of a box, in strides. A distance may be as low
// as minus half a stride, since the nearest point to a tiny object can lie outside it.
namespace headroom::fcos {

/// A side is either one logarithm, or a distribution over this many bins (Li et al., 2020). The
/// bins widen with the distance, so that one level can hold both tiny and large objects.
inline constexpr std::int64_t binsPerSide = 16;

/// Logits at which near sides are likelier than far ones. -> [4 * binsPerSide]
Tensor initialSideLogits();

/// [N, P, 4] or [N, P, 4 * binsPerSide] -> [N, P, 4]
Tensor distancesOf(const Tensor& sides);

/// The distribution focal loss: the cross-entropy against the two bins around each true distance,
/// averaged over the sides. [N, P, 4 * binsPerSide], [N, P, 4] -> [N, P]
Tensor distributionFocalLoss(const Tensor& sides, const Tensor& distances);

} // namespace headroom::fcos
