#pragma once

#include "engine/neural/layers/buffer_cache.h"
#include "engine/neural/layers/exact_kernels.h"
#include "engine/neural/layers/layer.h"

namespace headroom {

struct ConvShape {
    std::int64_t in = 0;
    std::int64_t out = 0;
    std::int64_t kernel = 3;
    std::int64_t stride = 1;
    std::int64_t groups = 1;
    std::int64_t dilation = 1;
    Padding padding = Padding::Same;
    std::int64_t kernelWidth = kernel;

    static ConvShape depthwise(std::int64_t channels, std::int64_t kernel, std::int64_t stride = 1)
    {
        return {channels, channels, kernel, stride, channels};
    }

    double fanIn() const
    {
        return static_cast<double>(kernel * kernelWidth * in) / static_cast<double>(groups);
    }
    /// Normally distributed, and channels-last.
    Tensor randomKernel(double deviation) const;

    Tensor convolve(const Tensor& input, const Tensor& weight, const Tensor& bias = {}) const
    {
        return convolution(input, weight, bias, stride, dilation, padding);
    }
};

/// No kind looks at the other images of a batch, which is what makes micro-batches exact.
enum class Norm {
    Group,
    Instance,    ///< GroupNorm with a group for each channel.
    FrozenBatch, ///< Pretrained BatchNorm, with its statistics, scale and shift held constant.
};

/// A convolution, a normalisation and an activation.
class ConvNorm : public Layer {
public:
    /// A `gain` of 0 makes a new residual branch start as no change.
    ConvNorm(ConvShape shape, Norm norm, Activation activation = Activation::None, double gain = 1,
             double epsilon = 1e-5);

    /// [N, in, H, W] -> [N, out, H / stride, W / stride]
    Tensor forward(const Tensor& input) const override;

private:
    ConvShape m_shape;
    Norm m_norm;
    Activation m_activation;
    double m_epsilon;
    Tensor m_weight;
    Tensor m_normWeight;
    Tensor m_normBias;
    Tensor m_runningMean;
    Tensor m_runningVariance;
    BufferCache<std::pair<Tensor, Tensor>> m_scaleAndShift; ///< Of a frozen norm.
};

/// A transposed convolution with a bias, which doubles a map's size. Its tensors' first dimension
/// is `out`.
class ConvTranspose : public Layer {
public:
    /// `kernel` is 2 or 4.
    ConvTranspose(std::int64_t in, std::int64_t out, std::int64_t kernel, double deviation);

    Tensor forward(const Tensor& input) const override;

private:
    Tensor m_weight;
    Tensor m_bias;
};

/// A convolution with a bias and a ReLU, for the networks that have no normalisation.
class ConvRelu : public Layer {
public:
    explicit ConvRelu(ConvShape shape);

    Tensor forward(const Tensor& input) const override;

private:
    ConvShape m_shape;
    Tensor m_weight;
    Tensor m_bias;
};

} // namespace headroom
