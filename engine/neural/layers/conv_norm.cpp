#include "engine/neural/layers/conv_norm.h"

#include "engine/neural/layers/exact_kernels.h"

#include <cmath>

namespace headroom {
namespace {

constexpr double epsilon = 1e-5;
constexpr std::int64_t channelsPerGroup = 8;

Tensor randomKernel(const ConvShape& shape, double deviation)
{
    return (torch::randn({shape.out, shape.in, shape.kernel, shape.kernel}) * deviation)
        .contiguous(torch::MemoryFormat::ChannelsLast);
}

} // namespace

ConvNorm::ConvNorm(ConvShape shape, Norm norm, double gain) : m_shape(shape), m_norm(norm)
{
    // The norm undoes the kernel's scale, so that scale only sets how fast Adam turns it.
    const auto fanIn = static_cast<double>(shape.in * shape.kernel * shape.kernel);
    m_weight = register_parameter("weight", randomKernel(shape, std::sqrt(1 / (3 * fanIn))));
    if (norm != Norm::FrozenBatch) {
        m_normWeight = register_parameter("norm_weight", torch::full({shape.out}, gain));
        m_normBias = register_parameter("norm_bias", torch::zeros({shape.out}));
    } else {
        m_normWeight = register_buffer("norm_weight", torch::ones({shape.out}));
        m_normBias = register_buffer("norm_bias", torch::zeros({shape.out}));
        m_runningMean = register_buffer("norm_running_mean", torch::zeros({shape.out}));
        m_runningVariance = register_buffer("norm_running_var", torch::ones({shape.out}));
    }
}

Tensor ConvNorm::forward(const Tensor& input) const
{
    if (m_norm != Norm::FrozenBatch) {
        const std::int64_t groups = m_shape.out / (m_norm == Norm::Group ? channelsPerGroup : 1);
        return groupNorm(convolution(input, m_weight, {}, m_shape.stride), groups, m_normWeight,
                         m_normBias, epsilon);
    }

    // Folding saves an activation. It is done anew in each pass, because training the folded
    // weights would give every channel another learning rate.
    const Tensor scale = m_normWeight * (m_runningVariance + epsilon).rsqrt();
    return convolution(input, m_weight * scale.view({-1, 1, 1, 1}),
                       m_normBias - m_runningMean * scale, m_shape.stride);
}

Projection::Projection(std::int64_t in, std::int64_t out, double weightDeviation, double bias)
    : m_weight(register_parameter("weight", randomKernel({in, out}, weightDeviation))),
      m_bias(register_parameter("bias", torch::full({out}, bias)))
{
}

Tensor Projection::forward(const Tensor& input) const
{
    return convolution(input, m_weight, m_bias, 1).permute({0, 2, 3, 1}).flatten(1, 2);
}

} // namespace headroom
