#include "engine/neural/layers/output_convs.h"

#include "engine/neural/layers/conv_norm.h"
#include "engine/neural/layers/exact_kernels.h"

namespace headroom {

ConvPredictor::ConvPredictor(std::int64_t in, std::int64_t out, double weightDeviation, double bias)
    : m_weight(register_parameter("weight", ConvShape{in, out}.randomKernel(weightDeviation))),
      m_bias(register_parameter("bias", torch::full({out}, bias)))
{
}

Tensor ConvPredictor::forward(const Tensor& input) const
{
    return convolution(input, m_weight, m_bias, 1).permute({0, 2, 3, 1}).flatten(1, 2);
}

AnchorPredictor::AnchorPredictor(std::int64_t in, std::int64_t anchors, std::int64_t out)
    : m_weight(register_parameter("weight", torch::randn({out, anchors, in}) * 0.005)),
      m_bias(register_parameter("bias", torch::zeros({out, anchors})))
{
}

void AnchorPredictor::initBias(std::int64_t output, double value)
{
    m_bias.detach()[output] = value;
}

Tensor AnchorPredictor::forward(const Tensor& input) const
{
    const Tensor kernel = m_weight.transpose(0, 1).reshape({-1, input.size(1), 1, 1});
    return convolution(input, kernel, m_bias.t().flatten(), 1)
        .permute({0, 2, 3, 1})
        .reshape({input.size(0), -1, m_weight.size(0)})
        .to(torch::kFloat);
}

} // namespace headroom
