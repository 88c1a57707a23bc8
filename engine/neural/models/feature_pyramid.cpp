#include "engine/neural/models/feature_pyramid.h"

#include "engine/neural/layers/pass_mode.h"

namespace headroom {
namespace {

constexpr std::int64_t contextWindows = 4;

} // namespace

FeaturePyramid::FeaturePyramid(std::span<const std::int64_t> inputChannels,
                               const PyramidDesign& design)
{
    const std::int64_t width = design.width;
    const auto addLevel = [&](ConvShape lateral, Norm norm) {
        const std::size_t level = m_laterals.size();
        m_laterals.push_back(
            addChild<ConvNorm>(*this, std::format("lateral{}", level), lateral, norm));
        m_outputs.push_back(addChild<ConvNorm>(*this, std::format("output{}", level),
                                               ConvShape{width, width}, Norm::Group,
                                               Activation::Relu));
    };
    // A backbone's channels have large offsets. Within a group, those would drown the faint
    // differences from place to place that small objects make.
    for (const std::int64_t channels : inputChannels.subspan(design.foldsFinest ? 1 : 0))
        addLevel({channels, width, 1}, Norm::Instance);
    if (design.foldsFinest)
        m_detail = addChild<ConvNorm>(
            *this, "detail", ConvShape{inputChannels.front(), width, 3, 2}, Norm::Instance);
    if (design.addsCoarsest)
        addLevel({inputChannels.back(), width, 3, 2}, Norm::Group);
    if (design.poolsContext)
        m_context = addChild<ConvNorm>(*this, "context",
                                       ConvShape{contextWindows * width, width, 1}, Norm::Group);
}

Features FeaturePyramid::forward(const Features& features)
{
    const auto inputs = std::span(features).subspan(m_detail ? 1 : 0);
    Features levels(m_laterals.size());
    Tensor coarser;
    for (std::size_t level = levels.size(); level-- > 0;) {
        Tensor merged =
            recomputable(*m_laterals[level], inputs[std::min(level, inputs.size() - 1)]);
        if (coarser.defined())
            merged.add_(torch::upsample_nearest2d(coarser, {merged.size(2), merged.size(3)}));
        else if (m_context)
            merged = recomputable(*m_context, merged,
                                  std::bind_front(&FeaturePyramid::withContext, this));
        if (m_detail && level == 0)
            merged.add_(recomputable(*m_detail, features.front()));
        levels[level] = recomputable(*m_outputs[level], merged);
        coarser = merged;
    }
    return levels;
}

Tensor FeaturePyramid::withContext(const Tensor& map) const
{
    std::vector<Tensor> pooled{map};
    while (std::ssize(pooled) < contextWindows)
        pooled.push_back(torch::max_pool2d(pooled.back(), 5, 1, 2));
    return map + m_context->forward(torch::cat(pooled, 1));
}

} // namespace headroom
