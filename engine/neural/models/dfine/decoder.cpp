#include "engine/neural/models/dfine/decoder.h"

#include "engine/neural/layers/output_convs.h"
#include "engine/neural/models/dfine/edge_distribution.h"

#include <numbers>

namespace headroom::dfine {
namespace {

using Widths = std::vector<std::int64_t>;

constexpr int depth = 3;
constexpr std::int64_t binsThatShowQuality = 4;

/// Each head of each query samples a few points near its box (Zhu et al., 2021).
class DeformableAttention : public torch::nn::Module {
public:
    explicit DeformableAttention(const DfineDesign& design) : m_points(design.pointsPerLevel)
    {
        std::vector<Tensor> ranks;
        std::vector<Tensor> reaches;
        for (const std::int64_t count : m_points) {
            ranks.push_back(torch::arange(1, count + 1));
            reaches.push_back(torch::full({count, 1}, 0.5 / static_cast<double>(count)));
        }
        m_reach = register_buffer("reach", torch::cat(reaches));
        const std::int64_t samples = attentionHeads * m_reach.size(0);
        m_offsets = addChild<Linear>(*this, "sampling_offsets", design.width, 2 * samples, 0.0);
        m_weights = addChild<Linear>(*this, "attention_weights", design.width, samples, 0.0);

        // At first, each head's points lie on a ray from the box's centre to its border.
        const Tensor angles =
            torch::arange(attentionHeads) * (2 * std::numbers::pi / attentionHeads);
        const Tensor rays = torch::stack({angles.cos(), angles.sin()}, 1);
        m_offsets->bias().detach().copy_(
            ((rays / rays.abs().amax(1, true)).unsqueeze(1) * torch::cat(ranks).unsqueeze(1))
                .flatten());
    }

    /// `maps` are [N * heads, width / heads, H, W].
    Tensor forward(const Tensor& queries, const Tensor& boxes,
                   const std::vector<Tensor>& maps) const
    {
        const auto byHead = [&](const Linear& layer) { // -> [N, heads, Q, points, ...]
            return layer.forward(queries)
                .to(torch::kFloat)
                .unflatten(2, {attentionHeads, m_reach.size(0), -1})
                .transpose(1, 2);
        };
        const Tensor box = boxes.unsqueeze(1).unsqueeze(3);
        const Tensor places = box.slice(4, 0, 2) + byHead(*m_offsets) * m_reach * box.slice(4, 2);
        std::vector<Tensor> samples = (2 * places - 1).flatten(0, 1).split_with_sizes(m_points, 2);
        for (std::size_t level = 0; level < maps.size(); ++level)
            samples[level] = torch::grid_sampler(maps[level], samples[level],
                                                 /*interpolation_mode=*/0,
                                                 /*padding_mode=*/0, /*align_corners=*/false);
        const Tensor weights = byHead(*m_weights).flatten(0, 1).squeeze(3).softmax(2).unsqueeze(1);
        return (torch::cat(samples, 3) * weights)
            .sum(3)
            .reshape({queries.size(0), -1, queries.size(1)})
            .transpose(1, 2);
    }

private:
    std::vector<std::int64_t> m_points;
    Tensor m_reach; ///< [points, 1]: how much of the box's size an offset of 1 is.
    std::shared_ptr<Linear> m_offsets;
    std::shared_ptr<Linear> m_weights;
};

/// How sharp the distributions are, from which a correction of the scores is learnt.
/// [N, Q, 4, bins] -> [N, Q, 20]
Tensor sharpnessOf(const Tensor& edges)
{
    const Tensor highest = std::get<0>(edges.softmax(3).topk(binsThatShowQuality, 3));
    return torch::cat({highest, highest.mean(3, true)}, 3).flatten(2);
}

} // namespace

class DfineDecoderLayer : public torch::nn::Module {
public:
    explicit DfineDecoderLayer(const DfineDesign& design)
        : m_selfAttention(addChild<AttentionBlock>(*this, "attend", design.width)),
          m_crossAttention(addChild<DeformableAttention>(*this, "look", design)),
          m_gate(addChild<Linear>(*this, "gate", 2 * design.width, 2 * design.width, 0.0)),
          m_gateNorm(addChild<LayerNorm>(*this, "gate_norm", design.width)),
          m_feedForward(addChild<FeedForwardBlock>(*this, "feed", design.width,
                                                   design.hiddenWidth(), Activation::Relu))
    {
    }

    Tensor forward(const Queries& queries, const Tensor& position,
                   const std::vector<Tensor>& maps) const
    {
        const Tokens tokens{queries.content, position};
        const Tensor own = m_selfAttention->forward(tokens, tokens, queries.visible);
        const Tensor both =
            torch::cat({own, m_crossAttention->forward(own + position, queries.boxes, maps)}, 2);
        const Tensor gated = (both * m_gate->forward(both).sigmoid()).unflatten(2, {2, -1}).sum(2);
        return m_feedForward->forward(m_gateNorm->forward(gated));
    }

private:
    std::shared_ptr<AttentionBlock> m_selfAttention;
    std::shared_ptr<DeformableAttention> m_crossAttention;
    std::shared_ptr<Layer> m_gate;
    std::shared_ptr<Layer> m_gateNorm;
    std::shared_ptr<Layer> m_feedForward;
};

QueryPrediction QueryPrediction::part(std::int64_t first, std::int64_t count) const
{
    const auto rows = [=](const Tensor& all) {
        return all.defined() ? all.narrow(1, first, count) : all;
    };
    return {rows(logits), rows(boxes), rows(edges), rows(references)};
}

DfineDecoder::DfineDecoder(const DfineDesign& design, std::int64_t classes)
{
    const std::int64_t width = design.width;
    const auto addSilent = [this](const std::string& name, const Widths& widths) {
        return addChild<Mlp>(*this, name, widths, Activation::Relu, 0.0);
    };
    m_position = addChild<Mlp>(*this, "position", Widths{4, 2 * width, width});
    m_roughBoxes = addSilent("rough_boxes", {width, width, width, 4});
    for (int index = 0; index < depth; ++index) {
        m_layers.push_back(
            addChild<DfineDecoderLayer>(*this, std::format("layer{}", index), design));
        m_classifiers.push_back(addChild<Linear>(*this, std::format("classifier{}", index), width,
                                                 classes, 0.01, rareLogit));
        m_edges.push_back(
            addSilent(std::format("edges{}", index), {width, width, width, 4 * edgeBins}));
        m_qualities.push_back(
            addSilent(std::format("quality{}", index), {4 * (binsThatShowQuality + 1), 64, 1}));
    }
}

std::vector<QueryPrediction> DfineDecoder::forward(const Queries& queries,
                                                   const std::vector<Tensor>& maps) const
{
    const auto exactly = [](const std::shared_ptr<Layer>& layer, const Tensor& input) {
        return layer->forward(input).to(torch::kFloat);
    };
    std::vector<Tensor> mapsByHead = maps;
    for (Tensor& map : mapsByHead)
        map = map.unflatten(1, {attentionHeads, -1}).flatten(0, 1);

    std::vector<QueryPrediction> stages;
    Queries current = queries;
    for (std::size_t index = 0; index < m_layers.size(); ++index) {
        const Tensor position = m_position->forward(current.boxes).clamp(-10, 10);
        const Tensor content = m_layers[index]->forward(current, position, mapsByHead);
        const Tensor logits = exactly(m_classifiers[index], content);
        if (index == 0)
            stages.push_back(
                {logits, (exactly(m_roughBoxes, content) + current.boxes.logit(1e-5)).sigmoid()});

        Tensor edges =
            exactly(m_edges[index], index == 0 ? content : content + current.content.detach())
                .unflatten(2, {4, edgeBins});
        if (index > 0)
            edges = edges + stages.back().edges;
        const Tensor references = stages.front().boxes.detach();
        stages.push_back({logits + exactly(m_qualities[index], sharpnessOf(edges)),
                          expectedBoxes(edges, references), edges, references});
        current = {content, stages.back().boxes.detach(), queries.visible};
    }
    return stages;
}

} // namespace headroom::dfine
