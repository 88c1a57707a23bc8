#pragma once

#include "engine/neural/torch.h"

namespace headroom {

/// GroupNorm in fp32, and a ReLU if wanted, in two sweeps over the input forwards and two
/// backwards. An image's result does not depend on the batch or the threads, as LibTorch's does.
/// [N, C, H, W] -> the same, channels-last
Tensor cpuGroupNorm(const Tensor& input, std::int64_t groups, const Tensor& weight,
                    const Tensor& bias, double epsilon, bool relu);

} // namespace headroom
