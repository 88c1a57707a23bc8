#pragma once

#include "engine/loader/target.h"
#include "engine/neural/torch.h"

namespace headroom {

/// A `Target` in tensors.
struct GroundTruth {
    Tensor boxes;   ///< [objects, 4]
    Tensor labels;  ///< [objects]
    Tensor ignored; ///< [regions, 4]

    static GroundTruth of(const Target& target, torch::Device device);
    std::int64_t count() const { return labels.size(0); }
};

} // namespace headroom
