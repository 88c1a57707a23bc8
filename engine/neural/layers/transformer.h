#pragma once

#include "engine/neural/layers/layer.h"

#include <optional>

// These take the rows of some images, [N, rows, width]. A product of matrices rounds by their
// shapes, so an exact pass gives them one image at a time.
namespace headroom {

class Linear : public Layer {
public:
    /// Without `deviation`, the weights start at Glorot's.
    Linear(std::int64_t in, std::int64_t out, std::optional<double> deviation = {},
           double bias = 0);

    Tensor forward(const Tensor& input) const override;
    /// [out, in]
    const Tensor& weight() const { return m_weight; }
    const Tensor& bias() const { return m_bias; }

private:
    Tensor m_weight;
    Tensor m_bias;
};

/// Linear layers from the first of `widths` to the last, with an activation between each two.
class Mlp : public Layer {
public:
    explicit Mlp(const std::vector<std::int64_t>& widths, Activation activation = Activation::Relu,
                 std::optional<double> lastDeviation = {});

    Tensor forward(const Tensor& input) const override;

private:
    Layers m_layers;
    Activation m_activation;
};

class LayerNorm : public Layer {
public:
    explicit LayerNorm(std::int64_t width, double epsilon = 1e-5);

    Tensor forward(const Tensor& input) const override;

private:
    Tensor m_weight;
    Tensor m_bias;
    double m_epsilon;
};

inline constexpr std::int64_t attentionHeads = 8;

/// Rows, and what is added to them where they serve as queries or keys.
struct Tokens {
    Tensor content;
    Tensor position;
};

/// Multi-head attention, added to its input and normalised (Vaswani et al., 2017).
class AttentionBlock : public torch::nn::Module {
public:
    explicit AttentionBlock(std::int64_t width);

    /// `visible`, if given, is [N, 1, rows of `from`, rows of `to`].
    Tensor forward(const Tokens& from, const Tokens& to,
                   const std::optional<Tensor>& visible = {}) const;

private:
    std::shared_ptr<Linear> m_query;
    std::shared_ptr<Linear> m_key;
    std::shared_ptr<Linear> m_value;
    std::shared_ptr<Linear> m_output;
    std::shared_ptr<LayerNorm> m_norm;
};

/// Two linear layers, added to their input and normalised.
class FeedForwardBlock : public Mlp {
public:
    FeedForwardBlock(std::int64_t width, std::int64_t hidden, Activation activation);

    Tensor forward(const Tensor& input) const override;

private:
    std::shared_ptr<LayerNorm> m_norm;
};

class EncoderLayer : public torch::nn::Module {
public:
    EncoderLayer(std::int64_t width, std::int64_t hidden, Activation activation);

    Tensor forward(const Tokens& tokens) const;

private:
    std::shared_ptr<AttentionBlock> m_selfAttention;
    std::shared_ptr<FeedForwardBlock> m_feedForward;
};

/// A row for each cell of a map, in reading order. [N, C, H, W] -> [N, H * W, C]
inline Tensor flattenSpatial(const Tensor& maps)
{
    return maps.permute({0, 2, 3, 1}).flatten(1, 2);
}

} // namespace headroom
