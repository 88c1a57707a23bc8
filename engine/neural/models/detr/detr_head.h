#pragma once

#include "engine/neural/layers/transformer.h"
#include "engine/neural/models/detector.h"
#include "engine/neural/models/detr/class_adapter.h"
#include "engine/neural/models/detr/set_criterion.h"

namespace headroom::detr {

class DetrDecoderLayer;

/// DETR (Carion et al., 2020) as it was published for COCO, on a ResNet-50's map at stride 32, with
/// a `ClassAdapter` behind its class layer.
class DetrHead : public Head {
public:
    explicit DetrHead(std::span<const std::string> classes);

    NamedTensors losses(const Features& features, std::span<const Target> targets,
                        const BatchStats& batch) override;
    Candidates candidates(const Features& features) override;
    PostprocessOptions postprocessOptions() const override;
    std::vector<Tensor> classParameters() const override { return m_adapter->classTensors(); }
    double classRate() const override;
    std::optional<std::int64_t> maxCandidates() const override;

    /// What the queries have seen in the coarsest map. -> [N, Q, 256]
    Tensor embeddings(const Tensor& map) const;
    /// Of the `embeddings` of that map.
    QueryOutputs outputsOf(const Tensor& found, const Tensor& map) const;

private:
    QueryOutputs forward(const Tensor& map) const { return outputsOf(embeddings(map), map); }

    std::shared_ptr<Layer> m_projection;
    std::vector<std::shared_ptr<EncoderLayer>> m_encoder;
    std::vector<std::shared_ptr<DetrDecoderLayer>> m_decoder;
    Tensor m_queries;
    std::shared_ptr<Layer> m_norm;
    std::shared_ptr<Layer> m_categories;
    std::shared_ptr<ClassAdapter> m_adapter;
    std::shared_ptr<Layer> m_boxes;
};

} // namespace headroom::detr
