#include "engine/neural/models/gated_scnn/shape_stream.h"

#include "engine/neural/models/gated_scnn/upsampling.h"

namespace headroom::gated_scnn {
namespace {

constexpr std::size_t gateCount = 3;

class ShapeBlock : public Sequential {
public:
    explicit ShapeBlock(std::int64_t width)
    {
        add<ConvNorm>("conv1", ConvShape{width, width}, Norm::Group, Activation::Relu);
        add<ConvNorm>("conv2", ConvShape{width, width}, Norm::Group, Activation::None, 0.2);
    }

    Tensor forward(const Tensor& input) const override
    {
        return (Sequential::forward(input) + input).relu_();
    }
};

/// [2, 1, 3, 3]: across and down.
Tensor sobelKernels()
{
    const Tensor across =
        torch::outer(torch::tensor({1.F, 2.F, 1.F}), torch::tensor({-1.F, 0.F, 1.F})) / 4;
    return torch::stack({across, across.t()}).unsqueeze(1);
}

} // namespace

/// The paper's equations 1 and 2. Its convolution over both streams is the sum of one over each, so
/// the regular stream's part is worked out at that stream's own resolution.
class GatedConvolution : public torch::nn::Module {
public:
    GatedConvolution(std::int64_t width, const FeatureShape& regular)
        : m_factor(regular.stride / ShapeStream::stride),
          m_ofShape(addChild<ConvNorm>(*this, "shape_gate", ConvShape{width, 1, 1}, Norm::Group)),
          m_ofRegular(addChild<ConvNorm>(*this, "regular_gate", ConvShape{regular.channels, 1, 1},
                                         Norm::Group)),
          m_mix(addChild<ConvNorm>(*this, "mix", ConvShape{width, width, 1}, Norm::Group))
    {
    }

    Tensor forward(const Tensor& shape, const Tensor& regular) const
    {
        const Tensor attention =
            (m_ofShape->forward(shape) + upsampled(m_ofRegular->forward(regular), m_factor))
                .sigmoid();
        return m_mix->forward(shape * (attention + 1));
    }

private:
    std::int64_t m_factor;
    std::shared_ptr<ConvNorm> m_ofShape;
    std::shared_ptr<ConvNorm> m_ofRegular;
    std::shared_ptr<ConvNorm> m_mix;
};

ShapeStream::ShapeStream(std::span<const FeatureShape> regular)
    : m_sobel(register_buffer("sobel", sobelKernels())),
      m_entry(addChild<ConvNorm>(*this, "entry", ConvShape{regular.front().channels, width, 1},
                                 Norm::Instance, Activation::Relu)),
      m_boundary(addChild<AnchorPredictor>(*this, "boundary", width, 1, 1)),
      m_exit(addChild<ConvNorm>(*this, "exit", ConvShape{2, width, 3, 2}, Norm::Instance,
                                Activation::Relu))
{
    for (const FeatureShape& deeper : regular.last(gateCount)) {
        m_blocks.push_back(
            addChild<ShapeBlock>(*this, std::format("block{}", m_gates.size()), width));
        m_gates.push_back(addChild<GatedConvolution>(*this, std::format("gate{}", m_gates.size()),
                                                     width, deeper));
    }
}

Tensor ShapeStream::imageGradient(const Tensor& images) const
{
    const Tensor slopes =
        convolution(torch::avg_pool2d(images, stride).mean(1, /*keepdim=*/true), m_sobel, {}, 1)
            .to(torch::kFloat);
    return (slopes * slopes).sum(1, /*keepdim=*/true).sqrt();
}

ShapeStream::Output ShapeStream::forward(std::span<const Tensor> regular,
                                         const Tensor& gradient) const
{
    Tensor shape = m_entry->forward(regular.front());
    for (std::size_t index = 0; index < gateCount; ++index)
        shape = m_gates[index]->forward(m_blocks[index]->forward(shape),
                                        regular.last(gateCount)[index]);
    const Tensor logits = m_boundary->forward(shape).view({-1, 1, shape.size(2), shape.size(3)});
    return {logits, m_exit->forward(torch::cat({logits.sigmoid(), gradient}, 1))};
}

} // namespace headroom::gated_scnn
