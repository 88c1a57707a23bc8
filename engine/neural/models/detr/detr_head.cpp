#include "engine/neural/models/detr/detr_head.h"

#include "engine/catalogue/coco_classes.h"
#include "engine/core/error.h"
#include "engine/neural/boxes/anchors.h"
#include "engine/neural/boxes/box_ops.h"
#include "engine/neural/layers/transfer.h"

#include <numbers>

namespace headroom::detr {
namespace {

constexpr std::int64_t stride = 32;
constexpr std::int64_t width = 256;
constexpr std::int64_t hidden = 2048;
constexpr std::int64_t queries = 100;
constexpr int depth = 6;
/// COCO's category ids, which have gaps, and then "no object".
constexpr std::int64_t categories = 92;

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

DetrHead::DetrHead()
    : m_projection(addChild<Linear>(*this, "input_projection", 2048, width)),
      m_queries(register_parameter("queries", torch::randn({queries, width}))),
      m_norm(addChild<LayerNorm>(*this, "last_norm", width)),
      m_categories(addChild<Linear>(*this, "categories", width, categories)),
      m_boxes(addChild<Mlp>(*this, "boxes", std::vector<std::int64_t>{width, width, width, 4}))
{
    for (int layer = 0; layer < depth; ++layer) {
        m_encoder.push_back(addChild<EncoderLayer>(*this, std::format("encoder{}", layer), width,
                                                   hidden, Activation::Relu));
        m_decoder.push_back(addChild<DetrDecoderLayer>(*this, std::format("decoder{}", layer)));
    }
}

NamedTensors DetrHead::losses(const Features& /*features*/, std::span<const Target> /*targets*/,
                              const BatchStats& /*batch*/)
{
    throw badInput("DETR only predicts, and cannot be trained");
}

Candidates DetrHead::candidates(const Features& features)
{
    const Tensor& map = features.back();
    const Tensor extent =
        upload(torch::tensor({map.size(3), map.size(2)}, torch::kFloat), map.device());
    Tokens image{m_projection->forward(flattenSpatial(map)), positionsOf(map, extent)};
    for (const auto& layer : m_encoder)
        image.content = layer->forward(image);
    Tokens objects{m_queries.new_zeros({map.size(0), queries, width}), m_queries};
    for (const auto& layer : m_decoder)
        objects.content = layer->forward(objects, image);
    const Tensor found = m_norm->forward(objects.content);

    // Each query stands for one object, of its likeliest class.
    const Tensor scores = m_categories->forward(found).softmax(2).index_select(
        2, upload(torch::tensor(cocoCategoryIds()), map.device()));
    const Tensor boxes = fromCentres(m_boxes->forward(found).sigmoid());
    return {scores * (scores == scores.amax(2, true)),
            boxes * torch::cat({extent, extent}) * stride};
}

PostprocessOptions DetrHead::postprocessOptions() const
{
    return {.candidates = queries, .most = queries};
}

std::optional<std::int64_t> DetrHead::maxCandidates() const
{
    return queries;
}

} // namespace headroom::detr
