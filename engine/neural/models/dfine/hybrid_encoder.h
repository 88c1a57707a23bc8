#pragma once

#include "engine/neural/layers/conv_norm.h"
#include "engine/neural/layers/transformer.h"
#include "engine/neural/models/detector.h"
#include "engine/neural/models/dfine/design.h"

namespace headroom::dfine {

/// D-FINE's neck: attention within the coarsest map, then fusion from coarse to fine and back.
class HybridEncoder : public Neck {
public:
    HybridEncoder(const std::vector<std::int64_t>& inputChannels, const DfineDesign& design,
                  Norm norm);

    Features forward(const Features& features) override;

private:
    Tensor attend(const Tensor& maps) const;

    Layers m_projections;
    std::shared_ptr<EncoderLayer> m_attention;
    // In the order of their use.
    Layers m_laterals;
    Layers m_topDown;
    Layers m_downsamples;
    Layers m_bottomUp;
};

} // namespace headroom::dfine
