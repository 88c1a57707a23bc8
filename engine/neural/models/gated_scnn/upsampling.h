#pragma once

#include "engine/neural/torch.h"

namespace headroom::gated_scnn {

/// Bilinearly. [N, C, H, W] -> [N, C, factor * H, factor * W]
inline Tensor upsampled(const Tensor& map, std::int64_t factor)
{
    return torch::upsample_bilinear2d(map, {factor * map.size(2), factor * map.size(3)},
                                      /*align_corners=*/false);
}

} // namespace headroom::gated_scnn
