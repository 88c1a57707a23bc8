#pragma once

#include "engine/neural/models/detector.h"
#include "engine/neural/models/dfine/decoder.h"
#include "engine/neural/models/dfine/denoising.h"

namespace headroom::dfine {

/// D-FINE's head. The likeliest cells become queries, each of which finds one object at most, so
/// nothing has to be suppressed.
class DfineHead : public Head {
public:
    DfineHead(const DfineDesign& design, std::int64_t classes);

    NamedTensors losses(const Features& features, std::span<const Target> targets,
                        const BatchStats& batch) override;
    Candidates candidates(const Features& features) override;
    PostprocessOptions postprocessOptions() const override;
    std::vector<Tensor> classParameters() const override;
    std::optional<std::int64_t> maxCandidates() const override;

private:
    /// Each stage's predictions.
    struct Outputs {
        QueryPrediction cells; ///< By the cells that became queries.
        std::vector<QueryPrediction> found;
        std::vector<QueryPrediction> denoised;
    };

    Outputs forward(Features maps, const DenoisingQueries& denoising) const;
    NamedTensors lossesOfGroup(const Features& maps, std::span<const Target> targets,
                               const BatchStats& batch) const;
    /// The input's width and height, twice, on the host. -> [4]
    Tensor extentOf(const Tensor& finestMap) const;

    std::int64_t m_finestStride;
    std::int64_t m_classes;
    std::shared_ptr<Sequential> m_cellEncoder;
    std::shared_ptr<Layer> m_cellClassifier;
    std::shared_ptr<Layer> m_cellBoxes;
    Tensor m_labelEmbedding;
    std::shared_ptr<DfineDecoder> m_decoder;
};

} // namespace headroom::dfine
