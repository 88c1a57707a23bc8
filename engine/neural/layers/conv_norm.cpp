#include "engine/neural/layers/conv_norm.h"

#include "engine/neural/layers/export_scope.h"

#include <cmath>

namespace headroom {
namespace {

constexpr std::int64_t channelsPerGroup = 8;
/// A folded kernel is made in each pass and kept for the backward pass. Above this many elements,
/// scaling the output takes less time and memory.
constexpr std::int64_t mostFoldedKernel = 1 << 18;

std::int64_t groupsOf(Norm norm, std::int64_t channels)
{
    if (norm == Norm::Instance)
        return channels;
    return channels % channelsPerGroup == 0 ? channels / channelsPerGroup : 1;
}

} // namespace

Tensor ConvShape::randomKernel(double deviation) const
{
    return (torch::randn({out, in / groups, kernel, kernelWidth}) * deviation)
        .contiguous(torch::MemoryFormat::ChannelsLast);
}

ConvNorm::ConvNorm(ConvShape shape, Norm norm, Activation activation, double gain, double epsilon)
    : m_shape(shape), m_norm(norm), m_activation(activation), m_epsilon(epsilon)
{
    // The norm undoes the kernel's scale, so that scale only sets how fast Adam turns it.
    m_weight = register_parameter("weight", shape.randomKernel(std::sqrt(1 / (3 * shape.fanIn()))));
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
    if (m_norm != Norm::FrozenBatch)
        return groupNorm(m_shape.convolve(input, m_weight), groupsOf(m_norm, m_shape.out),
                         m_normWeight, m_normBias, m_epsilon, m_activation);

    const auto& [scale, shift] =
        m_scaleAndShift.from({m_normWeight, m_normBias, m_runningMean, m_runningVariance}, [this] {
            const Tensor factor = m_normWeight * (m_runningVariance + m_epsilon).rsqrt();
            return std::pair(factor.view({-1, 1, 1}), m_normBias - m_runningMean * factor);
        });
    // The original weights are trained, as folded ones would each have another learning rate.
    if (m_weight.numel() <= mostFoldedKernel || ExportScope::isActive())
        return applyActivation(m_shape.convolve(input, m_weight * scale.unsqueeze(1), shift),
                               m_activation);
    return applyActivation(m_shape.convolve(input, m_weight).mul_(scale).add_(shift.view_as(scale)),
                           m_activation);
}

ConvTranspose::ConvTranspose(std::int64_t in, std::int64_t out, std::int64_t kernel,
                             double deviation)
    : m_weight(register_parameter("weight", ConvShape{in, out, kernel}.randomKernel(deviation))),
      m_bias(register_parameter("bias", torch::zeros({out})))
{
}

Tensor ConvTranspose::forward(const Tensor& input) const
{
    return torch::conv_transpose2d(input, m_weight.transpose(0, 1), m_bias, /*stride=*/2,
                                   /*padding=*/m_weight.size(3) / 2 - 1);
}

ConvRelu::ConvRelu(ConvShape shape)
    : m_shape(shape),
      m_weight(register_parameter("weight", shape.randomKernel(std::sqrt(2 / shape.fanIn())))),
      m_bias(register_parameter("bias", torch::zeros({shape.out})))
{
}

Tensor ConvRelu::forward(const Tensor& input) const
{
    return m_shape.convolve(input, m_weight, m_bias).relu_();
}

} // namespace headroom
