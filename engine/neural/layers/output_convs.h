#pragma once

#include "engine/neural/layers/layer.h"

// The last layers of dense heads, which turn features into a row of predictions per place.
namespace headroom {

/// A 3x3 convolution, for one prediction per cell.
class ConvPredictor : public Layer {
public:
    ConvPredictor(std::int64_t in, std::int64_t out, double weightDeviation, double bias);

    /// [N, in, H, W] -> [N, H * W, out]
    Tensor forward(const Tensor& input) const override;

private:
    Tensor m_weight;
    Tensor m_bias;
};

/// A 1x1 convolution, for a prediction per anchor of each cell. Its tensors' first dimension is
/// `out`, as a classifier's must be.
class AnchorPredictor : public Layer {
public:
    AnchorPredictor(std::int64_t in, std::int64_t anchors, std::int64_t out);

    std::int64_t outputs() const { return m_weight.size(0); }
    /// What one output is at first, whatever the input.
    void initBias(std::int64_t output, double value);

    /// [N, in, H, W] -> [N, H * W * anchors, out], in single precision
    Tensor forward(const Tensor& input) const override;

private:
    Tensor m_weight;
    Tensor m_bias;
};

/// The logit at which a sigmoid gives 1%. Scores start there, since nearly all is background.
inline constexpr double rareLogit = -4.59511985;

} // namespace headroom
