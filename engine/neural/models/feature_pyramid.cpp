#include "engine/neural/models/feature_pyramid.h"

#include "engine/neural/layers/pass_mode.h"

namespace headroom {

FeaturePyramid::FeaturePyramid(const std::vector<std::int64_t>& inputChannels, std::int64_t width)
{
    for (std::size_t level = 0; level < inputChannels.size(); ++level) {
        // A backbone's channels have large offsets. Within a group, those would drown the faint
        // differences from place to place that small objects make.
        m_laterals.push_back(addChild<ConvNorm>(*this, std::format("lateral{}", level),
                                                ConvShape{inputChannels[level], width, 1},
                                                Norm::Instance));
        m_outputs.push_back(addChild<ConvNorm>(*this, std::format("output{}", level),
                                               ConvShape{width, width}, Norm::Group,
                                               Activation::Relu));
    }
}

Features FeaturePyramid::forward(const Features& features)
{
    Features levels(features.size());
    Tensor coarser;
    for (std::size_t level = features.size(); level-- > 0;) {
        Tensor merged = recomputable(*this, features[level], [this, level](const Tensor& input) {
            return m_laterals[level]->forward(input);
        });
        if (coarser.defined())
            merged.add_(torch::upsample_nearest2d(coarser, {merged.size(2), merged.size(3)}));
        levels[level] = recomputable(*m_outputs[level], merged);
        coarser = merged;
    }
    return levels;
}

} // namespace headroom
