#pragma once

#include "engine/loader/target.h"
#include "engine/neural/torch.h"

namespace headroom {

/// The labels of some images in tensors, padded to the same number. Padding is a box with no area,
/// far outside the image, so it overlaps and contains nothing.
struct PaddedTargets {
    Tensor boxes;   ///< [N, slots, 4]; there is one slot at least.
    Tensor labels;  ///< [N, slots]
    Tensor ignored; ///< [N, regions, 4]
    /// [N, slots, 5], which only a head for rotated boxes adds.
    Tensor rotated;

    static PaddedTargets of(std::span<const Target> targets, torch::Device device);
    /// From the host, in one upload.
    PaddedTargets to(torch::Device device) const;

    std::int64_t images() const { return labels.size(0); }
    std::int64_t slots() const { return labels.size(1); }
};

/// One image's objects, on the host and with no padding. -> [objects, 4] and [objects]
Tensor boxesOf(const Target& target);
Tensor labelsOf(const Target& target);

/// Each image's rows at its own indices. [N, rows, ...], [N, K] -> [N, K, ...]
Tensor gatherRows(const Tensor& tables, const Tensor& indices);

} // namespace headroom
