#pragma once

#include "engine/metrics/suppression.h"
#include "engine/neural/torch.h"

namespace headroom {

/// Each image's `count` best pairs of a box and a class, best first. A row holds the box's corners,
/// the score and the class. [N, P, classes], [N, P, 4] -> [N, count or fewer, 6]
Tensor bestCandidates(const Tensor& scores, const Tensor& boxes, std::int64_t count);

/// Of each image's table of those, [K, 6], the ones that have an area and that `selection` keeps.
/// All tables come off their device in one copy. `onnx::selectFrom` does the same in an exported
/// file.
std::vector<std::vector<Detection>> selectDetections(const std::vector<Tensor>& tables,
                                                     const Selection& selection, double threshold);

/// The indices of the first `most` boxes that no earlier survivor of their group overlaps by more
/// than `maxIou`. [K, 4], [K] -> [most or fewer]
Tensor distinctBoxes(const Tensor& boxes, const Tensor& groups, std::int64_t groupCount,
                     double maxIou, std::int64_t most);

} // namespace headroom
