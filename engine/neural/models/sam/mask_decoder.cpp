#include "engine/neural/models/sam/mask_decoder.h"

#include "engine/neural/layers/transfer.h"

#include <numbers>

namespace headroom::sam {
namespace {

constexpr std::int64_t maskCount = 4;
constexpr std::int64_t maskSide = 4 * embeddingSide;

/// Whether it hardly changes with the threshold.
bool isStable(const Tensor& logits)
{
    constexpr double delta = 0.05;
    return (logits > delta).sum().item<double>() >= 0.98 * (logits > -delta).sum().item<double>();
}

} // namespace

MaskDecoder::MaskDecoder()
    : m_frequencies(register_parameter("frequencies", torch::randn({2, embeddingWidth / 2}))),
      m_pointKinds(register_parameter("point_embed", torch::randn({4, embeddingWidth}))),
      m_noPoint(register_parameter("not_a_point_embed", torch::randn({1, embeddingWidth}))),
      m_noMask(register_parameter("no_mask_embed", torch::zeros({embeddingWidth}))),
      m_noMemory(register_parameter("no_memory_embedding", torch::zeros({embeddingWidth}))),
      m_outputTokens{register_parameter("obj_score_token", torch::randn({1, embeddingWidth})),
                     register_parameter("iou_token", torch::randn({1, embeddingWidth})),
                     register_parameter("mask_tokens", torch::randn({maskCount, embeddingWidth}))},
      m_transformer(addChild<TwoWayTransformer>(*this, "transformer")),
      m_upscaleWeights{
          register_parameter("upscale_conv1_weight", torch::randn({embeddingWidth, 64, 2, 2}) / 16),
          register_parameter("upscale_conv2_weight", torch::randn({64, 32, 2, 2}) / 8)},
      m_upscaleBiases{register_parameter("upscale_conv1_bias", torch::zeros({64})),
                      register_parameter("upscale_conv2_bias", torch::zeros({32}))},
      m_upscaleNorm(addChild<LayerNorm>(*this, "upscale_layer_norm", 64, 1e-6))
{
    const auto addMlp = [this](const std::string& name, std::int64_t out) {
        return addChild<Mlp>(*this, name,
                             std::vector{embeddingWidth, embeddingWidth, embeddingWidth, out});
    };
    for (int mask = 0; mask < maskCount; ++mask)
        m_hypernetworks.push_back(addMlp(std::format("hypernetwork{}", mask), 32));
    m_iouHead = addMlp("iou_prediction_head", maskCount);
}

Tensor MaskDecoder::positionsOf(const Tensor& places) const
{
    const Tensor angles =
        upload(places * 2 - 1, m_frequencies.device()).mm(m_frequencies) * (2 * std::numbers::pi);
    return torch::cat({angles.sin(), angles.cos()}, 1);
}

PreparedImage MaskDecoder::prepare(const Embedding& embedding) const
{
    constexpr std::int64_t side = embeddingSide;
    const Tensor centres = (torch::arange(side) + 0.5) / side;
    return {{embedding.stride16.flatten(0, 1) + (m_noMask + m_noMemory),
             positionsOf(torch::cartesian_prod({centres, centres}).flip(1))},
            embedding.stride8.view({side, 2, side, 2, -1})
                    .transpose(1, 2)
                    .reshape({side * side, 4, -1}) +
                m_upscaleBiases[0],
            embedding.stride4.view({side, 2, 2, side, 2, 2, -1})
                    .permute({0, 3, 1, 4, 2, 5, 6})
                    .reshape({side * side, 4, 4, -1}) +
                m_upscaleBiases[1]};
}

Tensor MaskDecoder::tokensOf(const Prompt& prompt) const
{
    std::vector<double> places;
    std::vector<Tensor> kinds;
    const auto add = [&](Point point, int kind) {
        places.insert(places.end(), {(point.x + 0.5) / inputSide, (point.y + 0.5) / inputSide});
        kinds.push_back(m_pointKinds[kind]);
    };
    for (const Point point : prompt.outside)
        add(point, 0);
    for (const Point point : prompt.inside)
        add(point, 1);
    if (const std::optional<Box>& box = prompt.box) {
        add({box->x, box->y}, 2);
        add({box->right(), box->bottom()}, 3);
    }
    std::vector<Tensor> tokens = m_outputTokens;
    tokens.push_back(positionsOf(torch::tensor(places, torch::kFloat).view({-1, 2})) +
                     torch::stack(kinds));
    tokens.push_back(m_noPoint);
    return torch::cat(tokens);
}

Tensor MaskDecoder::upscaled(const Tensor& cells, const PreparedImage& image) const
{
    // A transposed convolution of 2 by 2 is a pointwise one from each cell to the four within it.
    const auto doubled = [](const Tensor& coarse, const Tensor& weight, const Tensor& detail) {
        const std::int64_t width = weight.size(0);
        const Tensor map = coarse.view({1, embeddingSide, -1, width}).permute({0, 3, 1, 2});
        return torch::conv2d(map, weight.permute({2, 3, 1, 0}).reshape({-1, width, 1, 1}))
            .permute({0, 2, 3, 1})
            .reshape(detail.sizes())
            .add_(detail);
    };
    Tensor middle = m_upscaleNorm->forward(doubled(cells, m_upscaleWeights[0], image.stride8));
    Tensor fine = doubled(torch::gelu_(middle), m_upscaleWeights[1], image.stride4);
    return torch::gelu_(fine);
}

PredictedMask MaskDecoder::decode(const PreparedImage& image, const Prompt& prompt) const
{
    const auto [tokens, cells] = m_transformer->forward(tokensOf(prompt), image.cells);
    std::vector<Tensor> kernels;
    for (const auto& hypernetwork : m_hypernetworks)
        kernels.push_back(hypernetwork->forward(tokens[2 + std::ssize(kernels)]));
    const Tensor logits = torch::stack(kernels).mm(upscaled(cells, image).flatten(0, 2).t());
    const Tensor onHost =
        torch::cat({m_iouHead->forward(tokens[1]).sigmoid().unsqueeze(1), logits}, 1).cpu();

    const Tensor ious = onHost.select(1, 0);
    const bool isAmbiguous = (!prompt.box && prompt.inside.size() + prompt.outside.size() == 1) ||
                             !isStable(onHost[0].slice(0, 1));
    const std::int64_t best = isAmbiguous ? 1 + ious.slice(0, 1).argmax().item<std::int64_t>() : 0;
    const Tensor nested = onHost[best].slice(0, 1).view({embeddingSide, embeddingSide, 2, 2, 2, 2});
    return {nested.permute({0, 2, 4, 1, 3, 5}).reshape({maskSide, maskSide}),
            ious[best].item<double>()};
}

} // namespace headroom::sam
