#pragma once

#include "engine/neural/torch.h"
#include "engine/postprocessing/nms.h"

namespace headroom {

/// All that a head sees in a batch, before any of it is selected.
struct Candidates {
    Tensor scores; ///< [N, P, classes]
    Tensor boxes;  ///< [N, P, 4]
    /// [N, P, 5], if the head finds rotated boxes: centre, width, height and radians. `boxes` are
    /// then those around them.
    Tensor rotated;
};

/// For each image of each batch, the best pairs of a box and a class that have an area and that
/// `postprocessOptions` keeps. They come off their device in one copy, and in another for an image
/// that has more above the tail than `postprocessOptions` looks at. `onnx::selectFrom` does the
/// same in an exported file.
std::vector<std::vector<Detection>> selectDetections(const std::vector<Candidates>& batches,
                                                     const PostprocessOptions& postprocessOptions,
                                                     ScoreCutoff cutoff);

/// The indices of the first `most` boxes that no earlier survivor of their group overlaps by more
/// than `maxIou`. [K, 4], [K] -> [most or fewer]
Tensor batchedNms(const Tensor& boxes, const Tensor& groups, std::int64_t groupCount, double maxIou,
                  std::int64_t most);

} // namespace headroom
