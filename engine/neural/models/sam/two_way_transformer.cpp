#include "engine/neural/models/sam/two_way_transformer.h"

#include "engine/neural/models/sam/image_encoder.h"

namespace headroom::sam {

/// An image has 4,096 cells and a prompt about eight tokens. So between the two, the projections of
/// the cells are multiplied into the tokens instead, which gives the same in half the operations.
class Attention : public torch::nn::Module {
public:
    explicit Attention(std::int64_t inner)
        : m_scale(std::sqrt(static_cast<double>(attentionHeads) / static_cast<double>(inner))),
          m_query(addChild<Linear>(*this, "q_proj", embeddingWidth, inner)),
          m_key(addChild<Linear>(*this, "k_proj", embeddingWidth, inner)),
          m_value(addChild<Linear>(*this, "v_proj", embeddingWidth, inner)),
          m_output(addChild<Linear>(*this, "o_proj", inner, embeddingWidth))
    {
    }

    Tensor amongTokens(const Tensor& keys, const Tensor& values) const
    {
        const Tensor scores = byHead(m_query->forward(keys)).bmm(byHead(m_key->forward(keys)).mT());
        return m_output->forward(
            joined((scores * m_scale).softmax(2).bmm(byHead(m_value->forward(values)))));
    }

    Tensor tokensToCells(const Tensor& tokens, const Tensor& cellKeys, const Tensor& cells) const
    {
        // The keys' bias is the same for all cells, and so drops out of the softmax.
        const Tensor queries =
            byHead(m_query->forward(tokens) * m_scale).bmm(rowsByHead(m_key->weight()));
        const Tensor gathered = queries.flatten(0, 1).mm(cellKeys.t()).softmax(1).mm(cells);
        const Tensor values = rowsByHead(gathered).bmm(rowsByHead(m_value->weight()).mT());
        return m_output->forward(joined(values) + m_value->bias());
    }

    /// Already added to `cells`.
    Tensor cellsToTokens(const Tensor& cellKeys, const Tensor& cells, const Tensor& tokenKeys,
                         const Tensor& tokens) const
    {
        const Tensor keys = byHead(m_key->forward(tokenKeys) * m_scale);
        const Tensor scores =
            torch::addmm(keys.bmm(rowsByHead(m_query->bias().unsqueeze(1))).flatten(0, 1),
                         keys.bmm(rowsByHead(m_query->weight())).flatten(0, 1), cellKeys.t());
        // The weights of each head add up to one, so each carries its share of the bias.
        const Tensor values =
            byHead(m_value->forward(tokens)).bmm(rowsByHead(m_output->weight().t())) +
            m_output->bias() / attentionHeads;
        return torch::addmm(cells, rowsByHead(scores).softmax(1).flatten(0, 1).t(),
                            values.flatten(0, 1));
    }

private:
    /// [rows, heads * width] <-> [heads, rows, width]
    static Tensor byHead(const Tensor& rows)
    {
        return rows.unflatten(1, {attentionHeads, -1}).transpose(0, 1);
    }
    static Tensor joined(const Tensor& heads) { return heads.transpose(0, 1).flatten(1); }
    /// [heads * rows, width] -> [heads, rows, width]
    static Tensor rowsByHead(const Tensor& matrix)
    {
        return matrix.unflatten(0, {attentionHeads, -1});
    }

    double m_scale;
    std::shared_ptr<Linear> m_query;
    std::shared_ptr<Linear> m_key;
    std::shared_ptr<Linear> m_value;
    std::shared_ptr<Linear> m_output;
};

class TwoWayLayer : public torch::nn::Module {
public:
    explicit TwoWayLayer(bool isFirst)
        : m_isFirst(isFirst),
          m_self(addChild<Attention>(*this, "self_attn", embeddingWidth)),
          m_toImage(addChild<Attention>(*this, "cross_attn_token_to_image", embeddingWidth / 2)),
          m_toTokens(addChild<Attention>(*this, "cross_attn_image_to_token", embeddingWidth / 2)),
          m_mlp(addChild<Mlp>(*this, "mlp",
                              std::vector{embeddingWidth, 8 * embeddingWidth, embeddingWidth}))
    {
        for (int number = 1; number <= 4; ++number)
            m_norms.push_back(
                addChild<LayerNorm>(*this, std::format("layer_norm{}", number), embeddingWidth));
    }

    void update(Tokens& prompt, Tokens& image) const
    {
        Tensor& tokens = prompt.content;
        tokens = m_norms[0]->forward(
            m_isFirst ? m_self->amongTokens(tokens, tokens)
                      : tokens + m_self->amongTokens(tokens + prompt.position, tokens));
        const Tensor cellKeys = image.content + image.position;
        tokens = m_norms[1]->forward(
            tokens + m_toImage->tokensToCells(tokens + prompt.position, cellKeys, image.content));
        tokens = m_norms[2]->forward(tokens + m_mlp->forward(tokens));
        image.content = m_norms[3]->forward(
            m_toTokens->cellsToTokens(cellKeys, image.content, tokens + prompt.position, tokens));
    }

private:
    bool m_isFirst;
    std::shared_ptr<Attention> m_self;
    std::shared_ptr<Attention> m_toImage;
    std::shared_ptr<Attention> m_toTokens;
    std::shared_ptr<Layer> m_mlp;
    Layers m_norms;
};

TwoWayTransformer::TwoWayTransformer()
    : m_layers{addChild<TwoWayLayer>(*this, "depth0", true),
               addChild<TwoWayLayer>(*this, "depth1", false)},
      m_lastLook(addChild<Attention>(*this, "final_attn_token_to_image", embeddingWidth / 2)),
      m_norm(addChild<LayerNorm>(*this, "layer_norm_final_attn", embeddingWidth))
{
}

std::pair<Tensor, Tensor> TwoWayTransformer::forward(const Tensor& tokens, Tokens image) const
{
    Tokens prompt{tokens, tokens};
    for (const auto& layer : m_layers)
        layer->update(prompt, image);
    const Tensor seen = m_lastLook->tokensToCells(prompt.content + tokens,
                                                  image.content + image.position, image.content);
    return {m_norm->forward(prompt.content + seen), image.content};
}

} // namespace headroom::sam
