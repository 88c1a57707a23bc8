#pragma once

#include "engine/core/random.h"
#include "engine/neural/boxes/truth.h"

namespace headroom {

/// Contrastive denoising (Zhang et al., 2023): further queries, made of an image's objects with
/// noise. Each group has a near copy of each object, which is to be restored, and then a far one,
/// which is to be rejected.
struct Denoising {
    /// An image with more objects has that many of them drawn, so there are 200 queries at most.
    static constexpr std::int64_t mostPositives = 100;

    std::int64_t groups = 0;
    Tensor labels;    ///< [D]
    Tensor boxes;     ///< [D, 4], centre and size.
    Tensor positives; ///< The indices of the near copies.
    Tensor objects;   ///< For each of those, its object.

    /// The boxes of `truth` are corners, as shares of the input.
    static Denoising of(const GroundTruth& truth, std::int64_t classes, Random random);
    std::int64_t count() const { return labels.size(0); }
};

} // namespace headroom
