#include "engine/neural/models/backbones/backbones.h"

namespace headroom {
namespace {

constexpr std::int64_t stemWidth = 16;
constexpr int layersPerBlock = 3;

/// A ReLU's output is scaled and shifted by two learnt numbers.
class AffineConv : public ConvNorm {
public:
    AffineConv(ConvShape shape, Norm norm)
        : ConvNorm(shape, norm, Activation::Relu),
          m_scale(register_parameter("affine_scale", torch::ones({1}))),
          m_bias(register_parameter("affine_bias", torch::zeros({1})))
    {
    }

    Tensor forward(const Tensor& input) const override
    {
        const Tensor map = ConvNorm::forward(input);
        return (map * m_scale.to(map.dtype())).add_(m_bias.to(map.dtype()));
    }

private:
    Tensor m_scale;
    Tensor m_bias;
};

class Stem : public Layer {
public:
    explicit Stem(Norm norm)
        : m_first(addChild<AffineConv>(*this, "stem1", ConvShape{3, stemWidth, 3, 2}, norm)),
          m_narrow(
              addChild<AffineConv>(*this, "stem2a", ConvShape{stemWidth, stemWidth / 2, 2}, norm)),
          m_widen(
              addChild<AffineConv>(*this, "stem2b", ConvShape{stemWidth / 2, stemWidth, 2}, norm)),
          m_merge(addChild<AffineConv>(*this, "stem3", ConvShape{2 * stemWidth, stemWidth, 3, 2},
                                       norm)),
          m_last(addChild<AffineConv>(*this, "stem4", ConvShape{stemWidth, stemWidth, 1}, norm))
    {
    }

    Tensor forward(const Tensor& input) const override
    {
        // A 2x2 window keeps the size with one more row and column.
        const auto padded = [](const Tensor& map) {
            return torch::constant_pad_nd(map, {0, 1, 0, 1});
        };
        const Tensor first = padded(m_first->forward(input));
        const Tensor branch = m_widen->forward(padded(m_narrow->forward(first)));
        return m_last->forward(
            m_merge->forward(torch::cat({torch::max_pool2d(first, 2, 1), branch}, 1)));
    }

private:
    std::shared_ptr<Layer> m_first;
    std::shared_ptr<Layer> m_narrow;
    std::shared_ptr<Layer> m_widen;
    std::shared_ptr<Layer> m_merge;
    std::shared_ptr<Layer> m_last;
};

struct StageDesign {
    std::int64_t middle = 0;
    std::int64_t out = 0;
    int blocks = 1;
    bool separable = false;
};

/// Layers in a row, all of whose outputs are joined.
class Block : public Layer {
public:
    Block(std::int64_t in, const StageDesign& stage, Norm norm) : m_residual(in == stage.out)
    {
        for (int index = 0; index < layersPerBlock; ++index) {
            const std::string name = std::format("layer{}", index);
            const std::int64_t from = index == 0 ? in : stage.middle;
            if (!stage.separable) {
                m_layers.push_back(
                    addChild<AffineConv>(*this, name, ConvShape{from, stage.middle}, norm));
                continue;
            }
            const auto pair = addChild<Sequential>(*this, name);
            pair->add<ConvNorm>("conv1", ConvShape{from, stage.middle, 1}, norm);
            pair->add<AffineConv>("conv2", ConvShape::depthwise(stage.middle, 5), norm);
            m_layers.push_back(pair);
        }
        m_join = addChild<Sequential>(*this, "aggregation");
        m_join->add<AffineConv>(
            "0", ConvShape{in + layersPerBlock * stage.middle, stage.out / 2, 1}, norm);
        m_join->add<AffineConv>("1", ConvShape{stage.out / 2, stage.out, 1}, norm);
    }

    Tensor forward(const Tensor& input) const override
    {
        std::vector<Tensor> maps{input};
        for (const auto& layer : m_layers)
            maps.push_back(layer->forward(maps.back()));
        const Tensor joined = m_join->forward(torch::cat(maps, 1));
        return m_residual ? joined.add_(input) : joined;
    }

private:
    bool m_residual;
    Layers m_layers;
    std::shared_ptr<Sequential> m_join;
};

} // namespace

std::shared_ptr<Backbone> hgNetV2(Norm norm, std::int64_t finestStride)
{
    constexpr std::array<StageDesign, 4> stages{
        {{16, 64}, {32, 256}, {64, 512, 2, true}, {128, 1024, 1, true}}};

    // Its weights are published only as a part of D-FINE, whose folder names them.
    auto net = std::make_shared<Backbone>(finestStride, Renamings(),
                                          PixelStatistics{{0, 0, 0}, {1, 1, 1}});
    net->append(0, addChild<Stem>(*net, "stem", norm));
    std::int64_t channels = stemWidth;
    for (int index = 0; const StageDesign& stage : stages) {
        if (index > 0)
            net->append(index + 1, addChild<ConvNorm>(*net, std::format("stage{}_down", index),
                                                      ConvShape::depthwise(channels, 3, 2), norm));
        for (int block = 0; block < stage.blocks; ++block)
            net->append(index + 1,
                        addChild<Block>(*net, std::format("stage{}_block{}", index, block),
                                        std::exchange(channels, stage.out), stage, norm));
        net->addOutput(channels, std::int64_t{4} << index++);
    }
    return net;
}

} // namespace headroom
