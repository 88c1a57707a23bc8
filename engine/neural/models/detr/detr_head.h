#pragma once

#include "engine/neural/layers/transformer.h"
#include "engine/neural/models/detector.h"

namespace headroom::detr {

class DetrDecoderLayer;

/// DETR (Carion et al., 2020) as it was published for COCO, on a ResNet-50's map at stride 32.
/// It only predicts, and its labels index `cocoClasses()`.
class DetrHead : public Head {
public:
    DetrHead();

    /// Throws.
    NamedTensors losses(const Features& features, std::span<const Target> targets,
                        const BatchStats& batch) override;
    Candidates candidates(const Features& features) override;
    PostprocessOptions postprocessOptions() const override;
    /// None: its classes are fixed.
    std::vector<Tensor> classParameters() const override { return {}; }
    std::optional<std::int64_t> maxCandidates() const override;

private:
    std::shared_ptr<Layer> m_projection;
    std::vector<std::shared_ptr<EncoderLayer>> m_encoder;
    std::vector<std::shared_ptr<DetrDecoderLayer>> m_decoder;
    Tensor m_queries;
    std::shared_ptr<Layer> m_norm;
    std::shared_ptr<Layer> m_categories;
    std::shared_ptr<Layer> m_boxes;
};

} // namespace headroom::detr
