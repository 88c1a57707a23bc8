#include "engine/neural/layers/conv_norm.h"
#include "engine/neural/models/yolo/yolo.h"

namespace headroom::yolo {

YoloNeck::YoloNeck(const std::vector<std::int64_t>& channels)
{
    for (std::size_t level = 0; level < channels.size(); ++level) {
        const std::int64_t wide = channels[level];
        const std::int64_t narrow = wide / 2;
        const bool hasCoarser = level + 1 < channels.size();
        if (hasCoarser)
            m_reducers.push_back(addChild<ConvNorm>(*this, std::format("reducer{}", level),
                                                    ConvShape{channels[level + 1] / 2, narrow, 1},
                                                    Norm::Group, Activation::LeakyRelu));

        const auto refiner = addChild<Sequential>(*this, std::format("refiner{}", level));
        const ConvShape widen{narrow, wide};
        const ConvShape reduce{wide, narrow, 1};
        const ConvShape first{wide + (hasCoarser ? narrow : 0), narrow, 1};
        for (int number = 0; const ConvShape& shape : {first, widen, reduce, widen, reduce})
            refiner->add<ConvNorm>(std::format("conv{}", number++), shape, Norm::Group,
                                   Activation::LeakyRelu);
        m_refiners.push_back(refiner);
    }
}

Features YoloNeck::forward(const Features& features)
{
    Features levels(features.size());
    for (std::size_t level = features.size(); level-- > 0;) {
        Tensor map = features[level];
        if (level < m_reducers.size()) {
            const Tensor coarser = m_reducers[level]->forward(levels[level + 1]);
            map = torch::cat({torch::upsample_nearest2d(coarser, map.sizes().slice(2)), map}, 1);
        }
        levels[level] = recomputable(*m_refiners[level], map);
    }
    return levels;
}

} // namespace headroom::yolo
