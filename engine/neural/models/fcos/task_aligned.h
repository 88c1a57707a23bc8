#pragma once

#include "engine/neural/boxes/box_ops.h"
#include "engine/neural/boxes/padded_targets.h"

namespace headroom::fcos {

/// What a dense head predicts at each of its P points.
struct DensePrediction {
    Tensor logits; ///< [N, P, classes]
    Tensor boxes;  ///< [N, P, 4]
    Tensor points; ///< [P, 2], x and y in pixels; shared by all images.
    double finestStride = 8;
};

/// What each point should have predicted. All but `boxes` are [N, P].
struct Assignment {
    Tensor alignment; ///< 1 for an object's best point, less for its others, 0 for background.
    Tensor quality;   ///< The score to aim for: alignment times the object's best IoU.
    Tensor support;   ///< The alignment of all the points of this point's object; at least 1.
    Tensor labels;    ///< Of no meaning for background.
    Tensor boxes;     ///< [N, P, 4]; likewise.
    Tensor judged;    ///< False for background in an ignored region.
    Tensor objects;   ///< The slot of its object. Of no meaning for background.
};

/// Task-aligned assignment (Feng et al., 2021): each object takes the points inside it that
/// already classify and place it best, by their score times their IoU to the `iouExponent`.
///
/// Objects are compared with points a chunk at a time, `pairsPerChunk` pairs per image, so a crowd
/// takes more time but no more memory. The result does not depend on the chunk size.
Assignment assignTargets(const DensePrediction& prediction, const PaddedTargets& truth,
                         double iouExponent, std::int64_t pairsPerChunk = usualPairsPerChunk);

} // namespace headroom::fcos
