#pragma once

#include "engine/neural/layers/conv_norm.h"
#include "engine/neural/layers/output_convs.h"
#include "engine/neural/models/backbone.h"

namespace headroom::gated_scnn {

struct FusionDesign {
    std::int64_t asppWidth = 0;
    std::int64_t decoderWidth = 0;
    std::int64_t shapeWidth = 0; ///< 0 without a shape stream.
    std::int64_t labels = 0;
};

/// Joins the two streams by atrous spatial pyramid pooling (ASPP) at stride 16, and decodes the
/// result to stride 4 with the finer features, as DeepLabv3+ does.
class Fusion : public torch::nn::Module {
public:
    /// `regular` are the regular stream's features, from stride 4 to 32.
    Fusion(std::span<const FeatureShape> regular, const FusionDesign& design);

    /// `shape` is at stride 4, or undefined. -> [N, H / 4, W / 4, labels], in single precision
    Tensor forward(std::span<const Tensor> regular, const Tensor& shape) const;

    std::vector<Tensor> classParameters() const { return m_classifier->parameters(); }

private:
    Tensor pooled(const Tensor& map, const Tensor& shape) const;

    Layers m_laterals; ///< One for each of the regular features.
    Layers m_branches; ///< Of the ASPP.
    Layers m_decoder;  ///< At strides 4 and 8.
    std::shared_ptr<Layer> m_imageLevel;
    std::shared_ptr<Layer> m_projection;
    std::shared_ptr<Layer> m_shapeLateral;
    std::shared_ptr<AnchorPredictor> m_classifier;
};

} // namespace headroom::gated_scnn
