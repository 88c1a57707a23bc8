#include "engine/neural/models/detr/detr_head.h"

#include "engine/catalogue/catalogue.h"
#include "engine/neural/boxes/anchors.h"
#include "engine/neural/boxes/box_ops.h"
#include "engine/neural/layers/head_groups.h"
#include "engine/neural/layers/transfer.h"

#include <numbers>

namespace headroom::detr {
namespace {

constexpr std::int64_t stride = 32;
constexpr std::int64_t width = 256;
constexpr std::int64_t hidden = 2048;
constexpr int depth = 6;

/// Waves of each cell's row, then of its column, with the map's extent as one turn. -> [H * W, C]
Tensor positionsOf(const Tensor& map, const Tensor& extent)
{
    const Tensor turns = ((cellCentres(map) + 0.5) / extent).flip(1) * (2 * std::numbers::pi);
    const Tensor periods =
        torch::pow(10'000, torch::arange(width / 4, turns.options()) * 4 / width);
    const Tensor angles = turns.unsqueeze(2) / periods;
    return torch::stack({angles.sin(), angles.cos()}, 3).flatten(1);
}

} // namespace

class DetrDecoderLayer : public torch::nn::Module {
public:
    DetrDecoderLayer()
        : m_selfAttention(addChild<AttentionBlock>(*this, "attend", width)),
          m_crossAttention(addChild<AttentionBlock>(*this, "look", width)),
          m_feedForward(addChild<FeedForwardBlock>(*this, "feed", width, hidden, Activation::Relu))
    {
    }

    Tensor forward(const Tokens& objects, const Tokens& image) const
    {
        return m_feedForward->forward(m_crossAttention->forward(
            {m_selfAttention->forward(objects, objects), objects.position}, image));
    }

private:
    std::shared_ptr<AttentionBlock> m_selfAttention;
    std::shared_ptr<AttentionBlock> m_crossAttention;
    std::shared_ptr<Layer> m_feedForward;
};

DetrHead::DetrHead(std::span<const std::string> classes)
    : m_projection(addChild<Linear>(*this, "input_projection", 2048, width)),
      m_queries(register_parameter("queries", torch::randn({detrQueries, width}))),
      m_norm(addChild<LayerNorm>(*this, "last_norm", width)),
      m_categories(addChild<Linear>(*this, "categories", width, cocoCategories)),
      m_adapter(addChild<ClassAdapter>(*this, "classes", width, classes)),
      m_boxes(addChild<Mlp>(*this, "boxes", std::vector<std::int64_t>{width, width, width, 4}))
{
    for (int layer = 0; layer < depth; ++layer) {
        m_encoder.push_back(addChild<EncoderLayer>(*this, std::format("encoder{}", layer), width,
                                                   hidden, Activation::Relu));
        m_decoder.push_back(addChild<DetrDecoderLayer>(*this, std::format("decoder{}", layer)));
    }
}

Tensor DetrHead::embeddings(const Tensor& map) const
{
    const Tensor cells = torch::tensor({map.size(3), map.size(2)}, torch::kFloat);
    Tokens image{m_projection->forward(flattenSpatial(map)),
                 positionsOf(map, upload(cells, map.device()))};
    for (const auto& layer : m_encoder)
        image.content = layer->forward(image);
    Tokens objects{m_queries.new_zeros({map.size(0), detrQueries, width}), m_queries};
    for (const auto& layer : m_decoder)
        objects.content = layer->forward(objects, image);
    return m_norm->forward(objects.content);
}

QueryOutputs DetrHead::outputsOf(const Tensor& found, const Tensor& map) const
{
    const Tensor cells = torch::tensor({map.size(3), map.size(2)}, torch::kFloat);
    return {m_adapter->forward(found, m_categories->forward(found)),
            m_boxes->forward(found).to(torch::kFloat).sigmoid(),
            torch::cat({cells, cells}) * stride};
}

NamedTensors DetrHead::losses(const Features& features, std::span<const Target> targets,
                              const BatchStats& batch)
{
    return sumOverGroups(features, targets, [&](const Features& maps, std::span<const Target> own) {
        return setCriterion(forward(maps.back()), own, batch);
    });
}

Candidates DetrHead::candidates(const Features& features)
{
    const auto [logits, boxes, extent] = forward(features.back());
    // Each query stands for one object, of its likeliest class.
    const Tensor scores = logits.softmax(2).slice(2, 0, logits.size(2) - 1);
    return {scores * (scores == scores.amax(2, true)),
            fromCentres(boxes) * upload(extent, boxes.device())};
}

PostprocessOptions DetrHead::postprocessOptions() const
{
    return {.candidates = detrQueries, .most = detrQueries};
}

double DetrHead::classRate() const
{
    // The adapter starts from nothing, and must be of use before the rest has moved far.
    return 30;
}

std::optional<std::int64_t> DetrHead::maxCandidates() const
{
    return detrQueries;
}

} // namespace headroom::detr
