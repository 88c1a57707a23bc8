#pragma once

#include "engine/neural/layers/conv_norm.h"
#include "engine/neural/models/detector.h"

namespace headroom {

struct PyramidDesign {
    std::int64_t width = 0; ///< Of every level that comes out.
    /// The finest input makes no level, but adds its detail to the next.
    bool foldsFinest = false;
    /// A strided convolution makes a level beyond the coarsest input.
    bool addsCoarsest = false;
    /// The coarsest level also sees the maxima of ever wider windows, as in spatial pyramid
    /// pooling.
    bool poolsContext = false;
};

/// A top-down feature pyramid (Lin et al., 2017).
class FeaturePyramid : public Neck {
public:
    FeaturePyramid(std::span<const std::int64_t> inputChannels, const PyramidDesign& design);

    Features forward(const Features& features) override;
    std::int64_t finestStrideOver(std::int64_t ofInput) const override
    {
        return m_detail ? 2 * ofInput : ofInput;
    }

private:
    Tensor withContext(const Tensor& map) const;

    std::shared_ptr<ConvNorm> m_detail;
    std::shared_ptr<ConvNorm> m_context;
    std::vector<std::shared_ptr<ConvNorm>> m_laterals;
    std::vector<std::shared_ptr<ConvNorm>> m_outputs;
};

} // namespace headroom
