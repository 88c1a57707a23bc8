#pragma once

#include "engine/loader/target.h"
#include "engine/neural/torch.h"

// How a point gives a rotated box: as the upright box around it, and a code of four numbers. For a
// box of sides w and h at the angle t, that is log(w / h) (cos 2t, sin 2t), and (cos 4t, sin 4t).
//
// The code is the same however one rectangle is written, and changes smoothly with it. So neither
// the network nor its loss meets a jump where the angle wraps, or where a box is square.
//
// In tensors, a rotated box is its centre, its width, its height and its angle in radians.
namespace headroom::fcos {

inline constexpr std::int64_t orientationWidth = 4;

/// That of an upright square. -> [4]
Tensor initialOrientation();

/// Of the images' objects, padded as in `PaddedTargets`. -> [N, slots, 5], on the host
Tensor rotatedBoxesOf(std::span<const Target> targets, std::int64_t slots);

/// [..., 5] -> [..., 4]
Tensor orientationOf(const Tensor& rotated);

/// The rotated boxes, and the upright ones around exactly those.
/// [N, P, 4], [N, P, 4] -> [N, P, 5] and [N, P, 4]
std::pair<Tensor, Tensor> rotatedWithin(const Tensor& boxes, const Tensor& orientations);

/// As `containsPoints`. [N, B, 5], [P, 2] -> [N, B, P]
Tensor rotatedContainPoints(const Tensor& rotated, const Tensor& points, double leastSide);

} // namespace headroom::fcos
