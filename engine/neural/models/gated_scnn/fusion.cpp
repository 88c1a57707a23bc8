#include "engine/neural/models/gated_scnn/fusion.h"

#include "engine/neural/models/gated_scnn/upsampling.h"

namespace headroom::gated_scnn {

Fusion::Fusion(std::span<const FeatureShape> regular, const FusionDesign& design)
{
    const auto add = [this](const std::string& name, ConvShape shape) {
        return addChild<ConvNorm>(*this, name, shape, Norm::Group, Activation::Relu);
    };
    const std::int64_t wide = design.asppWidth;
    const std::int64_t narrow = design.decoderWidth;
    for (const auto& [channels, stride] : regular)
        m_laterals.push_back(addChild<ConvNorm>(*this, std::format("lateral{}", stride),
                                                ConvShape{channels, stride < 16 ? narrow : wide, 1},
                                                Norm::Group));
    for (const std::int64_t rate : {1, 6, 12, 18})
        m_branches.push_back(
            add(std::format("aspp{}", rate),
                {.in = wide, .out = wide, .kernel = rate > 1 ? 3 : 1, .dilation = rate}));
    m_imageLevel = addChild<ConvRelu>(*this, "image_level", ConvShape{wide, narrow, 1});
    m_projection =
        add("projection", {std::ssize(m_branches) * wide + design.shapeWidth, narrow, 1});
    m_decoder = {add("decoder4", {narrow, narrow}), add("decoder8", {narrow, narrow})};
    m_classifier = addChild<AnchorPredictor>(*this, "classifier", narrow, 1, design.labels);
    if (design.shapeWidth > 0)
        m_shapeLateral =
            addChild<ConvNorm>(*this, "shape_lateral", ConvShape{design.shapeWidth, narrow, 1},
                               Norm::Group, Activation::None, 0.5);
}

Tensor Fusion::pooled(const Tensor& map, const Tensor& shape) const
{
    std::vector<Tensor> branches;
    for (const auto& branch : m_branches)
        branches.push_back(branch->forward(map));
    if (shape.defined())
        branches.push_back(torch::avg_pool2d(shape, 4));
    return m_projection->forward(torch::cat(branches, 1)) +
           m_imageLevel->forward(map.mean(2, /*keepdim=*/true).mean(3, /*keepdim=*/true));
}

Tensor Fusion::forward(std::span<const Tensor> regular, const Tensor& shape) const
{
    const auto joined = [&](std::size_t level, const Tensor& coarser) {
        return m_laterals[level]->forward(regular[level]).add_(upsampled(coarser, 2));
    };
    const Tensor context = pooled(joined(2, m_laterals[3]->forward(regular[3])).relu_(), shape);
    const Tensor fine = joined(0, m_decoder[1]->forward(joined(1, context)));
    if (shape.defined())
        fine.add_(m_shapeLateral->forward(shape));
    return m_classifier->forward(m_decoder[0]->forward(fine))
        .view({fine.size(0), fine.size(2), fine.size(3), m_classifier->outputs()});
}

} // namespace headroom::gated_scnn
