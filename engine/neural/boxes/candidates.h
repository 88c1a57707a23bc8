#pragma once

#include "engine/metrics/suppression.h"
#include "engine/neural/torch.h"

namespace headroom {

/// The `count` best pairs of a box and a class, best first, without boxes that have no area.
/// `scores` is [P, classes] and `boxes` [P, 4].
std::vector<Detection> bestCandidates(const Tensor& scores, const Tensor& boxes,
                                      std::int64_t count);

/// Those of them that `selection` keeps. `onnx::selectFrom` does the same in an exported file.
std::vector<Detection> selectDetections(const Tensor& scores, const Tensor& boxes,
                                        const Selection& selection, double threshold);

/// The indices of the first `most` boxes that no earlier survivor of their group overlaps by more
/// than `maxIou`. [K, 4], [K] -> [most or fewer]
Tensor distinctBoxes(const Tensor& boxes, const Tensor& groups, std::int64_t groupCount,
                     double maxIou, std::int64_t most);

} // namespace headroom
