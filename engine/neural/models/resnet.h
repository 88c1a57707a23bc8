#pragma once

#include "engine/neural/layers/conv_norm.h"
#include "engine/neural/models/detector.h"

#include <array>

namespace headroom {

struct ResNetDesign {
    /// Three convolutions per block and a fourfold expansion, rather than two convolutions.
    bool bottleneck = false;
    std::array<int, 4> blocks{};
    std::int64_t width = 64; ///< Of the first stage. Each later one has twice as many channels.
    /// A 3x3 stem at half the width and a strided first block, in place of the 7x7 stem and its
    /// pooling, which would be most of a small network's cost.
    bool lightStem = false;
};

class ResidualBlock;

/// ResNet (He et al., 2016), with a bottleneck's stride on its 3x3 convolution as in timm.
class ResNet : public Backbone {
public:
    ResNet(const ResNetDesign& design, Norm norm);

    Features forward(const Tensor& images) override;
    std::vector<std::int64_t> featureChannels() const override { return m_featureChannels; }
    void freezeStages(int count) override;
    std::string publishedName(const std::string& tensorName) const override;

private:
    bool m_pools;
    std::shared_ptr<ConvNorm> m_stem;
    std::array<std::vector<std::shared_ptr<ResidualBlock>>, 4> m_stages;
    std::vector<std::int64_t> m_featureChannels;
};

} // namespace headroom
