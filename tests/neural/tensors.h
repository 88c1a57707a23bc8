#pragma once

#include "engine/neural/torch.h"

namespace headroom::test {

inline Tensor flattened(const NamedTensors& tensors)
{
    std::vector<Tensor> parts;
    for (const auto& [name, tensor] : tensors)
        parts.push_back(tensor.detach().flatten().to(torch::kDouble));
    return torch::cat(parts);
}

inline double relativeError(const Tensor& actual, const Tensor& expected)
{
    return ((actual - expected).norm() / expected.norm()).item<double>();
}

} // namespace headroom::test
