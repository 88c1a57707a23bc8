#include "engine/neural/models/backbones/backbones.h"

namespace headroom {
namespace {

class ResidualBlock : public Sequential {
public:
    ResidualBlock(const std::vector<ConvShape>& shapes, std::int64_t stride, Norm norm)
    {
        for (std::size_t number = 1; number <= shapes.size(); ++number) {
            const bool last = number == shapes.size();
            add<ConvNorm>(std::format("conv{}", number), shapes[number - 1], norm,
                          last ? Activation::None : Activation::Relu, last ? 0.0 : 1.0);
        }
        const ConvShape shortcut{shapes.front().in, shapes.back().out, 1, stride};
        if (stride != 1 || shortcut.in != shortcut.out)
            m_downsample = addChild<ConvNorm>(*this, "downsample", shortcut, norm);
    }

    Tensor forward(const Tensor& input) const override
    {
        const Tensor branch = Sequential::forward(input);
        return branch.add_(m_downsample ? m_downsample->forward(input) : input).relu_();
    }

private:
    std::shared_ptr<ConvNorm> m_downsample;
};

std::vector<ConvShape> branchOf(bool bottleneck, std::int64_t in, std::int64_t width,
                                std::int64_t stride)
{
    if (bottleneck)
        return {{in, width, 1}, {width, width, 3, stride}, {width, 4 * width, 1}};
    return {{in, width, 3, stride}, {width, width, 3}};
}

} // namespace

std::shared_ptr<Backbone> resNet(const ResNetDesign& design, Norm norm, std::int64_t finestStride)
{
    const Renamings timmNames{{R"(downsample\.weight)", "downsample.0.weight"},
                              {R"(downsample\.norm_)", "downsample.1."},
                              {R"(conv(\d)\.norm_)", "bn$1."}};
    auto net = std::make_shared<Backbone>(finestStride, timmNames);
    const bool pools = !design.lightStem;
    const ConvShape stem =
        pools ? ConvShape{3, design.width, 7, 2} : ConvShape{3, design.width / 2, 3, 2};
    const auto conv1 = addChild<ConvNorm>(*net, "conv1", stem, norm, Activation::Relu);
    const auto pool = [pools](const Tensor& map) {
        return pools ? torch::max_pool2d(map, 3, 2, 1) : map;
    };
    if (finestStride > 2) {
        net->append(0, conv1, pool);
    } else {
        net->append(0, conv1);
        net->addOutput(stem.out, 2);
        net->append(0, addChild<Sequential>(*net, "maxpool"), pool);
    }

    std::int64_t channels = stem.out;
    for (int stage = 1; const int blocks : design.blocks) {
        if (blocks == 0)
            break;
        const auto layer = addChild<torch::nn::Module>(*net, std::format("layer{}", stage));
        for (int block = 0; block < blocks; ++block) {
            const std::int64_t stride = block == 0 && (stage > 1 || !pools) ? 2 : 1;
            const auto branch =
                branchOf(design.bottleneck, channels, design.width << (stage - 1), stride);
            net->append(stage, addChild<ResidualBlock>(*layer, std::to_string(block), branch,
                                                       stride, norm));
            channels = branch.back().out;
        }
        net->addOutput(channels, std::int64_t{2} << stage++);
    }
    return net;
}

} // namespace headroom
