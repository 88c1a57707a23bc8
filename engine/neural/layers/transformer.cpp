#include "engine/neural/layers/transformer.h"

#include <cmath>

namespace headroom {

Linear::Linear(std::int64_t in, std::int64_t out, std::optional<double> deviation, double bias)
    : m_weight(register_parameter("weight", torch::randn({out, in}).mul_(deviation.value_or(
                                                std::sqrt(2 / static_cast<double>(in + out)))))),
      m_bias(register_parameter("bias", torch::full({out}, bias)))
{
}

Tensor Linear::forward(const Tensor& input) const
{
    return torch::linear(input, m_weight, m_bias);
}

Mlp::Mlp(const std::vector<std::int64_t>& widths, Activation activation,
         std::optional<double> lastDeviation)
    : m_activation(activation)
{
    for (std::size_t index = 0; index + 1 < widths.size(); ++index)
        m_layers.push_back(
            addChild<Linear>(*this, std::format("layer{}", index), widths[index], widths[index + 1],
                             index + 2 == widths.size() ? lastDeviation : std::nullopt));
}

Tensor Mlp::forward(const Tensor& input) const
{
    Tensor current = m_layers.front()->forward(input);
    for (const auto& layer : std::span(m_layers).subspan(1))
        current = layer->forward(applyActivation(current, m_activation));
    return current;
}

LayerNorm::LayerNorm(std::int64_t width, double epsilon)
    : m_weight(register_parameter("weight", torch::ones({width}))),
      m_bias(register_parameter("bias", torch::zeros({width}))),
      m_epsilon(epsilon)
{
}

Tensor LayerNorm::forward(const Tensor& input) const
{
    return torch::layer_norm(input.to(torch::kFloat), m_weight.sizes(), m_weight, m_bias,
                             m_epsilon);
}

AttentionBlock::AttentionBlock(std::int64_t width)
    : m_query(addChild<Linear>(*this, "q_proj", width, width)),
      m_key(addChild<Linear>(*this, "k_proj", width, width)),
      m_value(addChild<Linear>(*this, "v_proj", width, width)),
      m_output(addChild<Linear>(*this, "out_proj", width, width)),
      m_norm(addChild<LayerNorm>(*this, "norm", width))
{
}

Tensor AttentionBlock::forward(const Tokens& from, const Tokens& to,
                               const std::optional<Tensor>& visible) const
{
    const auto byHead = [](const Tensor& rows) {
        return rows.unflatten(2, {attentionHeads, -1}).transpose(1, 2);
    };
    const Tensor gathered =
        torch::scaled_dot_product_attention(byHead(m_query->forward(from.content + from.position)),
                                            byHead(m_key->forward(to.content + to.position)),
                                            byHead(m_value->forward(to.content)), visible);
    return m_norm->forward(from.content + m_output->forward(gathered.transpose(1, 2).flatten(2)));
}

FeedForwardBlock::FeedForwardBlock(std::int64_t width, std::int64_t hidden, Activation activation)
    : Mlp({width, hidden, width}, activation), m_norm(addChild<LayerNorm>(*this, "norm", width))
{
}

Tensor FeedForwardBlock::forward(const Tensor& input) const
{
    return m_norm->forward(input + Mlp::forward(input));
}

EncoderLayer::EncoderLayer(std::int64_t width, std::int64_t hidden, Activation activation)
    : m_selfAttention(addChild<AttentionBlock>(*this, "attend", width)),
      m_feedForward(addChild<FeedForwardBlock>(*this, "feed", width, hidden, activation))
{
}

Tensor EncoderLayer::forward(const Tokens& tokens) const
{
    return m_feedForward->forward(m_selfAttention->forward(tokens, tokens));
}

} // namespace headroom
