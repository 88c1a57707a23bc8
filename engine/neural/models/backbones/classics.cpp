#include "engine/neural/models/backbones/backbones.h"

// The backbones that are little more than a list of convolutions.
namespace headroom {
namespace {

class DarknetBlock : public Sequential {
public:
    DarknetBlock(std::int64_t channels, Norm norm)
    {
        add<ConvNorm>("conv1", ConvShape{channels, channels / 2, 1}, norm, Activation::LeakyRelu);
        // At a gain of 0, the leak would let hardly any gradient through.
        add<ConvNorm>("conv2", ConvShape{channels / 2, channels}, norm, Activation::LeakyRelu, 0.2);
    }

    Tensor forward(const Tensor& input) const override
    {
        return Sequential::forward(input) + input;
    }
};

} // namespace

std::shared_ptr<Backbone> mobileNetV1(Norm norm, std::int64_t finestStride)
{
    const Renamings timmNames{{R"((stem|depthwise)\.norm_)", "bn1."},
                              {R"(pointwise\.norm_)", "bn2."},
                              {"stem", "conv_stem"},
                              {"depthwise", "conv_dw"},
                              {"pointwise", "conv_pw"},
                              {R"(stage(\d)_block)", "blocks.$1."}};
    auto net = std::make_shared<Backbone>(finestStride, timmNames,
                                          PixelStatistics{{0.5F, 0.5F, 0.5F}, {0.5F, 0.5F, 0.5F}});
    std::int64_t channels = 32;
    net->append(
        0, addChild<ConvNorm>(*net, "stem", ConvShape{3, channels, 3, 2}, norm, Activation::Relu6));
    for (int stage = 0; const int blocks : {1, 2, 2, 6, 2}) {
        const std::int64_t width = std::int64_t{64} << stage;
        for (int index = 0; index < blocks; ++index) {
            const auto block =
                addChild<Sequential>(*net, std::format("stage{}_block{}", stage, index));
            block->add<ConvNorm>("depthwise",
                                 ConvShape::depthwise(channels, 3, stage > 0 && index == 0 ? 2 : 1),
                                 norm, Activation::Relu6);
            block->add<ConvNorm>("pointwise", ConvShape{std::exchange(channels, width), width, 1},
                                 norm, Activation::Relu6);
            net->append(stage, block);
        }
        net->addOutput(width, std::int64_t{2} << stage++);
    }
    return net;
}

std::shared_ptr<Backbone> darknet53(Norm norm, std::int64_t finestStride)
{
    const Renamings timmNames{{R"(stage(\d)_block)", "stages.$1.blocks."},
                              {"stem", "stem.conv1"},
                              {R"(stage(\d)_down)", "stages.$1.conv_down"},
                              {R"(\.weight)", ".conv.weight"},
                              {R"(\.norm_)", ".bn."}};
    auto net = std::make_shared<Backbone>(finestStride, timmNames);
    net->append(0, addChild<ConvNorm>(*net, "stem", ConvShape{3, 32}, norm, Activation::LeakyRelu));
    for (int stage = 0; const int blocks : {1, 2, 8, 8, 4}) {
        const std::int64_t width = std::int64_t{64} << stage;
        net->append(stage, addChild<ConvNorm>(*net, std::format("stage{}_down", stage),
                                              ConvShape{width / 2, width, 3, 2}, norm,
                                              Activation::LeakyRelu));
        for (int index = 0; index < blocks; ++index)
            net->append(stage,
                        addChild<DarknetBlock>(*net, std::format("stage{}_block{}", stage, index),
                                               width, norm));
        net->addOutput(width, std::int64_t{2} << stage++);
    }
    return net;
}

std::shared_ptr<Backbone> vgg16()
{
    constexpr std::int64_t stride = 16;
    constexpr int lastStage = 4;
    auto net = std::make_shared<Backbone>(stride, Renamings{{R"(stage\d\.conv)", "features."}});
    std::int64_t channels = 3;
    int number = 0; // In the published list of layers, which counts ReLUs and poolings too.
    for (int stage = 0; const int layers : {2, 2, 3, 3, 3}) {
        const std::int64_t width = std::min(64 << stage, 512);
        const auto block = addChild<Sequential>(*net, std::format("stage{}", stage));
        for (int layer = 0; layer < layers; ++layer, number += 2)
            block->add<ConvRelu>(std::format("conv{}", number),
                                 ConvShape{std::exchange(channels, width), width});
        net->append(stage, block, [stage](const Tensor& map) {
            return stage < lastStage ? torch::max_pool2d(map, 2) : map;
        });
        ++number;
        ++stage;
    }
    net->addOutput(channels, stride);
    return net;
}

} // namespace headroom
