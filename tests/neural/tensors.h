#pragma once

#include "engine/neural/models/model.h"

namespace headroom::test {

inline Tensor flattened(const NamedTensors& tensors)
{
    std::vector<Tensor> parts;
    for (const auto& [name, tensor] : tensors)
        parts.push_back(tensor.detach().cpu().flatten());
    return torch::cat(parts);
}

inline Tensor gradientOf(const Model& model)
{
    NamedTensors gradients = model.trainable();
    for (auto& [name, tensor] : gradients)
        tensor = tensor.grad();
    return flattened(gradients);
}

inline double relativeError(const Tensor& actual, const Tensor& expected)
{
    const auto norm = [](const Tensor& values) {
        return values.to(torch::kDouble).norm().item<double>();
    };
    return norm(actual - expected) / norm(expected);
}

} // namespace headroom::test
