#pragma once

#include "engine/loader/target.h"
#include "engine/neural/torch.h"

namespace headroom::detr {

/// What the queries of some images predict, in fp32.
struct QueryOutputs {
    Tensor logits; ///< [N, Q, classes + 1], with the background last.
    Tensor boxes;  ///< [N, Q, 4]: centres and sizes, as shares of the input.
    Tensor extent; ///< [4], on the host: the input's width and height in pixels, twice.
};

/// DETR's losses with their published weights: "class" (cross-entropy), "box" (L1) and "overlap"
/// (generalised IoU), under the one-to-one matching of least cost. It waits for the device once.
///
/// In an image with more objects than queries, each query takes the object that suits it best, and
/// the rest teach nothing.
NamedTensors setCriterion(const QueryOutputs& outputs, std::span<const Target> targets,
                          const BatchStats& batch);

} // namespace headroom::detr
