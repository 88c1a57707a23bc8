#pragma once

#include "engine/neural/layers/conv_norm.h"
#include "engine/neural/models/detector.h"

namespace headroom {

/// A top-down feature pyramid (Lin et al., 2017). Every level comes out with `width` channels.
class FeaturePyramid : public Neck {
public:
    FeaturePyramid(const std::vector<std::int64_t>& inputChannels, std::int64_t width);

    Features forward(const Features& features) override;

private:
    std::vector<std::shared_ptr<ConvNorm>> m_laterals;
    std::vector<std::shared_ptr<ConvNorm>> m_outputs;
};

} // namespace headroom
