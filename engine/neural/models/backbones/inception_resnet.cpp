#include "engine/neural/models/backbones/backbones.h"

namespace headroom {
namespace {

constexpr double inceptionEpsilon = 1e-3;

/// A convolution of a branch, which takes its input's width from the layer before.
struct BranchConv {
    std::int64_t out = 0;
    std::int64_t height = 1;
    std::int64_t width = height;
    std::int64_t stride = 1; ///< One of 2 has no padding.
};

using Branch = std::vector<BranchConv>;

class InceptionConv : public ConvNorm {
public:
    InceptionConv(ConvShape shape, Norm norm)
        : ConvNorm(shape, norm, Activation::Relu, 1, inceptionEpsilon)
    {
    }
};

class ParameterFree : public Layer {
public:
    explicit ParameterFree(Segment function) : m_function(std::move(function)) {}

    Tensor forward(const Tensor& input) const override { return m_function(input); }

private:
    Segment m_function;
};

Tensor halvedByMaxima(const Tensor& map)
{
    return torch::max_pool2d(map, 3, 2);
}

/// Branches side by side, whose outputs are concatenated.
class Mixed : public Layer {
public:
    Mixed(std::int64_t in, const std::vector<Branch>& branches, Norm norm)
    {
        for (const Branch& branch : branches) {
            Sequential& layers = addBranch(branch.back().out);
            std::int64_t channels = in;
            for (int index = 0; const auto& [out, height, width, stride] : branch)
                layers.add<InceptionConv>(
                    std::to_string(index++),
                    ConvShape{.in = std::exchange(channels, out),
                              .out = out,
                              .kernel = height,
                              .stride = stride,
                              .padding = stride > 1 ? Padding::Valid : Padding::Same,
                              .kernelWidth = width},
                    norm);
        }
    }

    Sequential& addBranch(std::int64_t out)
    {
        const auto branch = addChild<Sequential>(*this, std::format("branch{}", m_branches.size()));
        m_branches.push_back(branch);
        m_out += out;
        return *branch;
    }

    std::int64_t out() const { return m_out; }

    Tensor forward(const Tensor& input) const override
    {
        std::vector<Tensor> outputs;
        for (const auto& branch : m_branches)
            outputs.push_back(branch->forward(input));
        return torch::cat(outputs, 1);
    }

private:
    Layers m_branches;
    std::int64_t m_out = 0;
};

class InceptionResidual : public Mixed {
public:
    InceptionResidual(std::int64_t channels, const std::vector<Branch>& branches, Norm norm,
                      double scale, Activation activation)
        : Mixed(channels, branches, norm),
          m_weight(
              register_parameter("up_weight", ConvShape{out(), channels, 1}.randomKernel(0.01))),
          m_bias(register_parameter("up_bias", torch::zeros({channels}))),
          m_scale(scale),
          m_activation(activation)
    {
    }

    Tensor forward(const Tensor& input) const override
    {
        const Tensor branch = convolution(Mixed::forward(input), m_weight, m_bias, 1);
        return applyActivation(branch.mul_(m_scale).add_(input), m_activation);
    }

private:
    Tensor m_weight;
    Tensor m_bias;
    double m_scale;
    Activation m_activation;
};

class InceptionBuilder {
public:
    InceptionBuilder(Backbone& net, Norm norm) : m_net(net), m_norm(norm) {}

    void addStem()
    {
        // With this, the first cell at stride 32 is centred on the image's first 32 pixels.
        addFunction("margin", [](const Tensor& image) {
            return torch::constant_pad_nd(image, {21, 22, 21, 22});
        });
        addConv("conv2d_1a", {.out = 32, .stride = 2, .padding = Padding::Valid});
        addConv("conv2d_2a", {.out = 32, .padding = Padding::Valid});
        addConv("conv2d_2b", {.out = 64}, halvedByMaxima);
        ++m_stage;
        addConv("conv2d_3b", {.out = 80, .kernel = 1});
        addConv("conv2d_4a", {.out = 192, .padding = Padding::Valid});
        endStage(4, 3);
    }

    void addBlocksA()
    {
        addFunction("maxpool_5a", halvedByMaxima);
        const auto mixed =
            addMixed("mixed_5b", {{{96}}, {{48}, {64, 5}}, {{64}, {96, 3}, {96, 3}}});
        Sequential& pooling = mixed->addBranch(64);
        pooling.add<ParameterFree>("0", [](const Tensor& map) {
            return torch::avg_pool2d(map, 3, 1, 1, /*ceil_mode=*/false,
                                     /*count_include_pad=*/false);
        });
        pooling.add<InceptionConv>("1", ConvShape{m_channels, 64, 1}, m_norm);
        m_channels = mixed->out();
        addResiduals("repeat", 10, 0.17, {{{32}}, {{32}, {32, 3}}, {{32}, {48, 3}, {64, 3}}});
        endStage(8, 1);
    }

    void addBlocksB()
    {
        addReduction("mixed_6a", {{{384, 3, 3, 2}}, {{256}, {256, 3}, {384, 3, 3, 2}}});
        addResiduals("repeat_1", 20, 0.1, {{{192}}, {{128}, {160, 1, 7}, {192, 7, 1}}});
        endStage(16, 0);
    }

    void addBlocksC()
    {
        addReduction(
            "mixed_7a",
            {{{256}, {384, 3, 3, 2}}, {{256}, {288, 3, 3, 2}}, {{256}, {288, 3}, {320, 3, 3, 2}}});
        const std::vector<Branch> branches{{{192}}, {{192}, {224, 1, 3}, {256, 3, 1}}};
        addResiduals("repeat_2", 9, 0.2, branches);
        m_net.append(m_stage, addChild<InceptionResidual>(m_net, "block8", m_channels, branches,
                                                          m_norm, 1.0, Activation::None));
        addConv("conv2d_7b", {.out = 1536, .kernel = 1});
        m_net.addOutput(m_channels, 32);
    }

private:
    void addFunction(const std::string& name, const Segment& function)
    {
        m_net.append(m_stage, addChild<ParameterFree>(m_net, name, function));
    }

    void addConv(const std::string& name, ConvShape shape, Segment after = std::identity())
    {
        shape.in = std::exchange(m_channels, shape.out);
        m_net.append(m_stage, addChild<InceptionConv>(m_net, name, shape, m_norm),
                     std::move(after));
    }

    std::shared_ptr<Mixed> addMixed(const std::string& name, const std::vector<Branch>& branches)
    {
        auto mixed = addChild<Mixed>(m_net, name, m_channels, branches, m_norm);
        m_net.append(m_stage, mixed);
        return mixed;
    }

    void addReduction(const std::string& name, const std::vector<Branch>& branches)
    {
        const auto mixed = addMixed(name, branches);
        mixed->addBranch(m_channels).add<ParameterFree>("0", halvedByMaxima);
        m_channels = mixed->out();
    }

    void addResiduals(const std::string& name, int count, double scale,
                      const std::vector<Branch>& branches)
    {
        const auto group = addChild<torch::nn::Module>(m_net, name);
        for (int index = 0; index < count; ++index)
            m_net.append(m_stage,
                         addChild<InceptionResidual>(*group, std::to_string(index), m_channels,
                                                     branches, m_norm, scale, Activation::Relu));
    }

    /// The map has `before` cells ahead of the image, and one more than that behind it.
    void endStage(std::int64_t stride, std::int64_t before)
    {
        m_net.addOutput(m_channels, stride, [before](const Tensor& map) {
            return map.slice(2, before, -before - 1).slice(3, before, -before - 1);
        });
        ++m_stage;
    }

    Backbone& m_net;
    Norm m_norm;
    int m_stage = 0;
    std::int64_t m_channels = 3;
};

} // namespace

std::shared_ptr<Backbone> inceptionResNetV2(Norm norm, std::int64_t finestStride)
{
    // A branch of one convolution is no list there.
    const Renamings timmNames{{R"(^((?!mixed_7a).*branch0)\.0)", "$1"},
                              {R"(\.weight)", ".conv.weight"},
                              {R"(\.norm_)", ".bn."},
                              {"up_", "conv2d."}};
    auto net = std::make_shared<Backbone>(finestStride, timmNames,
                                          PixelStatistics{{0.5F, 0.5F, 0.5F}, {0.5F, 0.5F, 0.5F}});
    InceptionBuilder builder(*net, norm);
    builder.addStem();
    builder.addBlocksA();
    builder.addBlocksB();
    builder.addBlocksC();
    return net;
}

} // namespace headroom
