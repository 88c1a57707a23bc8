#include "engine/neural/models/dfine/hybrid_encoder.h"

#include "engine/neural/boxes/anchors.h"
#include "engine/neural/layers/exact_kernels.h"

namespace headroom::dfine {
namespace {

std::shared_ptr<Layer> addUnit(torch::nn::Module& parent, const char* name, ConvShape shape,
                               Norm norm)
{
    return addChild<ConvNorm>(parent, name, shape, norm, Activation::Silu);
}

/// A 3x3 and a 1x1 convolution side by side (Ding et al., 2021).
class RepVggBlock : public Layer {
public:
    RepVggBlock(std::int64_t width, Norm norm)
        : m_wide(addChild<ConvNorm>(*this, "conv1", ConvShape{width, width}, norm)),
          m_point(addChild<ConvNorm>(*this, "conv2", ConvShape{width, width, 1}, norm))
    {
    }

    Tensor forward(const Tensor& input) const override
    {
        return torch::silu(m_wide->forward(input) + m_point->forward(input));
    }

private:
    std::shared_ptr<Layer> m_wide;
    std::shared_ptr<Layer> m_point;
};

/// A deep path and a short one, added.
class CrossStageBlock : public Layer {
public:
    CrossStageBlock(std::int64_t in, const DfineDesign& design, Norm norm)
        : m_entry(addUnit(*this, "conv1", {in, design.branchWidth, 1}, norm)),
          m_bypass(addUnit(*this, "conv2", {in, design.branchWidth, 1}, norm)),
          m_blocks(addChild<Sequential>(*this, "bottlenecks"))
    {
        for (int index = 0; index < design.branchDepth; ++index)
            m_blocks->add<RepVggBlock>(std::to_string(index), design.branchWidth, norm);
    }

    Tensor forward(const Tensor& input) const override
    {
        return m_blocks->forward(m_entry->forward(input)) + m_bypass->forward(input);
    }

private:
    std::shared_ptr<Layer> m_entry;
    std::shared_ptr<Layer> m_bypass;
    std::shared_ptr<Sequential> m_blocks;
};

/// Makes one map of two, by YOLOv9's layer aggregation (Wang et al., 2024).
class FusionBlock : public Layer {
public:
    FusionBlock(const DfineDesign& design, Norm norm)
    {
        const auto [width, branch] = std::pair(design.width, design.branchWidth);
        m_entry = addUnit(*this, "conv1", {2 * width, 2 * width, 1}, norm);
        m_first = addChild<CrossStageBlock>(*this, "csp_rep1", width, design, norm);
        m_afterFirst = addUnit(*this, "conv2", {branch, branch}, norm);
        m_second = addChild<CrossStageBlock>(*this, "csp_rep2", branch, design, norm);
        m_afterSecond = addUnit(*this, "conv3", {branch, branch}, norm);
        m_exit = addUnit(*this, "conv4", {2 * (width + branch), width, 1}, norm);
    }

    Tensor forward(const Tensor& input) const override
    {
        const Tensor both = m_entry->forward(input);
        const Tensor half =
            both.slice(1, both.size(1) / 2).contiguous(both.suggest_memory_format());
        const Tensor first = m_afterFirst->forward(m_first->forward(half));
        const Tensor second = m_afterSecond->forward(m_second->forward(first));
        return m_exit->forward(torch::cat({both, first, second}, 1));
    }

private:
    std::shared_ptr<Layer> m_entry;
    std::shared_ptr<Layer> m_first;
    std::shared_ptr<Layer> m_afterFirst;
    std::shared_ptr<Layer> m_second;
    std::shared_ptr<Layer> m_afterSecond;
    std::shared_ptr<Layer> m_exit;
};

/// Waves of each cell's row, then of its column. [N, C, H, W] -> [H * W, C]
Tensor positionsOf(const Tensor& maps)
{
    const Tensor places = (cellCentres(maps) - 0.5).flip(1);
    const std::int64_t count = maps.size(1) / 4;
    const Tensor angles =
        places.unsqueeze(2) / torch::pow(10'000, torch::arange(count, places.options()) / count);
    return torch::stack({angles.sin(), angles.cos()}, 2).flatten(1);
}

} // namespace

HybridEncoder::HybridEncoder(const std::vector<std::int64_t>& inputChannels,
                             const DfineDesign& design, Norm norm)
    : m_attention(addChild<EncoderLayer>(*this, "attention", design.width, design.hiddenWidth(),
                                         Activation::Gelu))
{
    const ConvShape mix{design.width, design.width, 1};
    for (const std::int64_t channels : inputChannels)
        m_projections.push_back(
            addChild<ConvNorm>(*this, std::format("projection{}", m_projections.size()),
                               ConvShape{channels, design.width, 1}, norm));
    for (std::size_t step = 0; step + 1 < inputChannels.size(); ++step) {
        m_laterals.push_back(addChild<ConvNorm>(*this, std::format("lateral{}", step), mix, norm));
        m_topDown.push_back(
            addChild<FusionBlock>(*this, std::format("top_down{}", step), design, norm));
        const auto halver = addChild<Sequential>(*this, std::format("halver{}", step));
        halver->add<ConvNorm>("conv1", mix, norm);
        halver->add<ConvNorm>("conv2", ConvShape::depthwise(design.width, 3, 2), norm);
        m_downsamples.push_back(halver);
        m_bottomUp.push_back(
            addChild<FusionBlock>(*this, std::format("bottom_up{}", step), design, norm));
    }
}

Tensor HybridEncoder::attend(const Tensor& maps) const
{
    const Tensor positions = positionsOf(maps);
    std::vector<Tensor> groups = isExactPass() ? maps.split(1) : std::vector{maps};
    for (Tensor& group : groups)
        group = m_attention->forward({flattenSpatial(group), positions});
    return torch::cat(groups)
        .unflatten(1, maps.sizes().slice(2))
        .permute({0, 3, 1, 2})
        .to(maps.dtype())
        .contiguous(maps.suggest_memory_format());
}

Features HybridEncoder::forward(const Features& features)
{
    Features levels(features.size());
    for (std::size_t level = 0; level < levels.size(); ++level)
        levels[level] = recomputable(*m_projections[level], features[level]);
    levels.back() =
        recomputable(*m_attention, levels.back(), std::bind_front(&HybridEncoder::attend, this));

    for (std::size_t step = 0; step < m_topDown.size(); ++step) {
        Tensor& coarse = levels[levels.size() - 1 - step];
        Tensor& fine = levels[levels.size() - 2 - step];
        coarse = recomputable(*m_laterals[step], coarse);
        fine = recomputable(
            *m_topDown[step],
            torch::cat({torch::upsample_nearest2d(coarse, fine.sizes().slice(2)), fine}, 1));
    }
    for (std::size_t step = 0; step < m_bottomUp.size(); ++step)
        levels[step + 1] = recomputable(
            *m_bottomUp[step],
            torch::cat({recomputable(*m_downsamples[step], levels[step]), levels[step + 1]}, 1));
    return levels;
}

} // namespace headroom::dfine
