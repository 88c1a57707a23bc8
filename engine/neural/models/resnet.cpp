#include "engine/neural/models/resnet.h"

#include "engine/neural/layers/pass_mode.h"

namespace headroom {

class ResidualBlock : public torch::nn::Module {
public:
    ResidualBlock(const std::vector<ConvShape>& shapes, std::int64_t stride, Norm norm)
    {
        for (const ConvShape& shape : shapes) {
            const std::size_t number = m_branch.size() + 1;
            m_branch.push_back(addChild<ConvNorm>(*this, std::format("conv{}", number), shape, norm,
                                                  number == shapes.size() ? 0.0 : 1.0));
        }
        const ConvShape shortcut{shapes.front().in, shapes.back().out, 1, stride};
        if (stride != 1 || shortcut.in != shortcut.out)
            m_downsample = addChild<ConvNorm>(*this, "downsample", shortcut, norm);
    }

    Tensor forward(const Tensor& input) const
    {
        Tensor branch = m_branch.front()->forward(input);
        for (const auto& layer : std::span(m_branch).subspan(1))
            branch = layer->forward(branch.relu_());
        return branch.add_(m_downsample ? m_downsample->forward(input) : input).relu_();
    }

private:
    std::vector<std::shared_ptr<ConvNorm>> m_branch;
    std::shared_ptr<ConvNorm> m_downsample;
};

namespace {

std::vector<ConvShape> branchOf(bool bottleneck, std::int64_t in, std::int64_t width,
                                std::int64_t stride)
{
    if (bottleneck)
        return {{in, width, 1}, {width, width, 3, stride}, {width, 4 * width, 1}};
    return {{in, width, 3, stride}, {width, width, 3}};
}

void freeze(const torch::nn::Module& module)
{
    for (const Tensor& parameter : module.parameters())
        parameter.requires_grad_(false);
}

} // namespace

ResNet::ResNet(const ResNetDesign& design, Norm norm) : m_pools(!design.lightStem)
{
    const ConvShape stem =
        design.lightStem ? ConvShape{3, design.width / 2, 3, 2} : ConvShape{3, design.width, 7, 2};
    m_stem = addChild<ConvNorm>(*this, "conv1", stem, norm);

    std::int64_t channels = stem.out;
    for (std::size_t stage = 0; stage < m_stages.size(); ++stage) {
        const auto layer = addChild<torch::nn::Module>(*this, std::format("layer{}", stage + 1));
        for (int block = 0; block < design.blocks[stage]; ++block) {
            const std::int64_t stride = block == 0 && (stage > 0 || !m_pools) ? 2 : 1;
            const auto branch =
                branchOf(design.bottleneck, channels, design.width << stage, stride);
            m_stages[stage].push_back(
                addChild<ResidualBlock>(*layer, std::to_string(block), branch, stride, norm));
            channels = branch.back().out;
        }
        if (stage > 0)
            m_featureChannels.push_back(channels);
    }
}

Features ResNet::forward(const Tensor& images)
{
    Tensor current = recomputable(*m_stem, images, [this](const Tensor& input) {
        const Tensor stem = m_stem->forward(input).relu_();
        return m_pools ? torch::max_pool2d(stem, 3, 2, 1) : stem;
    });
    Features features;
    for (const auto& stage : m_stages) {
        for (const auto& block : stage)
            current = recomputable(*block, current,
                                   std::bind_front(&ResidualBlock::forward, block.get()));
        if (&stage != &m_stages.front())
            features.push_back(current);
    }
    return features;
}

void ResNet::freezeStages(int count)
{
    const auto stemAndStages = children();
    for (const auto& stage : std::span(stemAndStages).first(static_cast<std::size_t>(count)))
        freeze(*stage);
}

std::string ResNet::publishedName(const std::string& tensorName) const
{
    // timm keeps a convolution and its norm as siblings: conv2 and bn2, or downsample.0 and .1.
    const std::size_t dot = tensorName.rfind('.');
    std::string owner = tensorName.substr(0, dot);
    std::string leaf = tensorName.substr(dot + 1);
    const bool ofNorm = leaf.starts_with("norm_");
    if (ofNorm)
        leaf.erase(0, std::string_view("norm_").size());
    if (owner.ends_with("downsample"))
        owner += ofNorm ? ".1" : ".0";
    else if (ofNorm)
        owner.replace(owner.rfind("conv"), std::string_view("conv").size(), "bn");
    return owner + '.' + leaf;
}

} // namespace headroom
