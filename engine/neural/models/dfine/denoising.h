#pragma once

#include "engine/core/random.h"
#include "engine/neural/torch.h"

namespace headroom::dfine {

/// Contrastive denoising (Zhang et al., 2023): further queries, made of an image's objects with
/// noise. Each group has a near copy of each object, which is to be restored, and then a far one,
/// which is to be rejected.
struct Denoising {
    /// An image with more objects has that many of them drawn, so there are 200 queries at most.
    static constexpr std::int64_t mostPositives = 100;

    Tensor labels;                                            ///< [D]
    Tensor boxes;                                             ///< [D, 4], centre and size.
    Tensor groups;                                            ///< [D]
    std::vector<std::pair<std::int64_t, std::int64_t>> pairs; ///< Each near copy, and its object.

    /// For one image, on the host. `boxes`, [objects, 4], are corners, as shares of the input.
    static Denoising of(const Tensor& boxes, const Tensor& labels, std::int64_t classes,
                        Random random);
};

/// Those of some images, padded to the same number.
struct DenoisingQueries {
    static constexpr int noGroup = -1;

    Tensor labels; ///< [N, D]
    Tensor boxes;  ///< [N, D, 4]
    Tensor groups; ///< [N, D]; `noGroup` for padding.

    static DenoisingQueries of(std::span<const Denoising> images, torch::Device device);
    static DenoisingQueries none(std::int64_t images, torch::Device device);
    std::int64_t count() const { return labels.size(1); }
};

} // namespace headroom::dfine
