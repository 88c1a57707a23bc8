#pragma once

#include "engine/neural/torch.h"

namespace headroom {

struct ConvShape {
    std::int64_t in = 0;
    std::int64_t out = 0;
    std::int64_t kernel = 3;
    std::int64_t stride = 1;
};

/// No kind looks at the other images of a batch, which is what makes micro-batches exact.
enum class Norm {
    Group,
    Instance,    ///< GroupNorm with a group for each channel.
    FrozenBatch, ///< Pretrained BatchNorm, with its statistics, scale and shift held constant.
};

/// A convolution that keeps the size (up to its stride), followed by a normalisation.
class ConvNorm : public torch::nn::Module {
public:
    /// A `gain` of 0 makes a new residual branch start as no change.
    ConvNorm(ConvShape shape, Norm norm, double gain = 1);

    /// [N, in, H, W] -> [N, out, H / stride, W / stride]
    Tensor forward(const Tensor& input) const;

private:
    ConvShape m_shape;
    Norm m_norm;
    Tensor m_weight;
    Tensor m_normWeight;
    Tensor m_normBias;
    Tensor m_runningMean;
    Tensor m_runningVariance;
};

/// A 3x3 convolution with a bias and no normalisation, which turns features into predictions.
class Projection : public torch::nn::Module {
public:
    Projection(std::int64_t in, std::int64_t out, double weightDeviation, double bias);

    /// [N, in, H, W] -> [N, H * W, out]
    Tensor forward(const Tensor& input) const;

private:
    Tensor m_weight;
    Tensor m_bias;
};

/// Makes a module, registers it with `parent` under `name` and returns it.
template <typename Child, typename... Arguments>
std::shared_ptr<Child> addChild(torch::nn::Module& parent, const std::string& name,
                                Arguments&&... arguments)
{
    return parent.register_module(name,
                                  std::make_shared<Child>(std::forward<Arguments>(arguments)...));
}

} // namespace headroom
