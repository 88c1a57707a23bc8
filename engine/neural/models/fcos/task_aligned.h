#pragma once

#include "engine/loader/target.h"
#include "engine/neural/boxes/overlap.h"

namespace headroom {

/// Its features are at strides 8, 16 and 32.
inline constexpr std::int64_t fcosFinestStride = 8;

/// What a dense head predicts at each of its P points, for one image or, with a leading
/// dimension, for several.
struct DensePrediction {
    Tensor logits; ///< [P, classes]
    Tensor boxes;  ///< [P, 4]
    Tensor points; ///< [P, 2], x and y in pixels; shared by all images.

    DensePrediction ofImage(std::int64_t index) const
    {
        return {logits[index], boxes[index], points};
    }
};

/// What each point of one image should have predicted.
struct Assignment {
    Tensor alignment; ///< [P]; 1 for an object's best point, less for its others, 0 for background.
    Tensor quality;   ///< [P]; the score to aim for: alignment times the object's best IoU.
    Tensor support;   ///< [P]; the alignment of all the points of this point's object; at least 1.
    Tensor labels;    ///< [P]; of no meaning for background.
    Tensor boxes;     ///< [P, 4]; likewise.
    Tensor judged;    ///< [P]; false for background in an ignored region.
};

/// Task-aligned assignment (Feng et al., 2021): each object takes the points inside it that
/// already classify and place it best, by their score times their IoU to the `iouExponent`.
///
/// Objects are compared with points a chunk at a time, `pairsPerChunk` pairs at most, so a crowded
/// image takes more time but no more memory. The result does not depend on the chunk size.
Assignment assignTargets(const DensePrediction& prediction, const Target& target,
                         double iouExponent, std::int64_t pairsPerChunk = usualPairsPerChunk);

} // namespace headroom
