#pragma once

#include "engine/neural/layers/conv_norm.h"
#include "engine/neural/layers/output_convs.h"
#include "engine/neural/models/backbone.h"

namespace headroom::gated_scnn {

class GatedConvolution;

/// A shallow network at stride 2 that follows the boundaries between classes. The regular stream's
/// deeper features gate it, so that it drops the edges within one class.
class ShapeStream : public torch::nn::Module {
public:
    static constexpr std::int64_t stride = 2;
    static constexpr std::int64_t width = 16;

    struct Output {
        Tensor boundaryLogits; ///< [N, 1, H / 2, W / 2]
        Tensor features;       ///< [N, width, H / 4, W / 4], from those and the image's gradient.
    };

    /// `regular` are the regular stream's features, from stride 2 to 32.
    explicit ShapeStream(std::span<const FeatureShape> regular);

    /// Normalised [N, 3, H, W] -> Sobel's magnitude, [N, 1, H / 2, W / 2]
    Tensor imageGradient(const Tensor& images) const;
    Output forward(std::span<const Tensor> regular, const Tensor& gradient) const;

private:
    Tensor m_sobel;
    std::shared_ptr<ConvNorm> m_entry;
    Layers m_blocks;
    std::vector<std::shared_ptr<GatedConvolution>> m_gates;
    std::shared_ptr<AnchorPredictor> m_boundary;
    std::shared_ptr<ConvNorm> m_exit;
};

} // namespace headroom::gated_scnn
