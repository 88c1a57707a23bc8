#pragma once

#include "engine/dataset/detection.h"
#include "engine/neural/torch.h"

namespace headroom {

/// The `count` best pairs of a box and a class, best first, without boxes that have no area.
/// `scores` is [P, classes] and `boxes` [P, 4].
std::vector<Detection> bestCandidates(const Tensor& scores, const Tensor& boxes,
                                      std::int64_t count);

/// The same after suppression within each class, for the heads that find an object many times.
std::vector<Detection> distinctDetections(const Tensor& scores, const Tensor& boxes, double maxIou,
                                          double threshold);

} // namespace headroom
