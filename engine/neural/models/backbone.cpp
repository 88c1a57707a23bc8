#include "engine/neural/models/backbone.h"

namespace headroom {

void Backbone::append(int stage, std::shared_ptr<Layer> layer, Segment after)
{
    m_blocks.push_back({stage, std::move(layer), std::move(after)});
}

void Backbone::addOutput(std::int64_t channels, std::int64_t stride, Segment crop)
{
    if (stride < m_finestStride)
        return;
    m_blocks.back().toFeature = std::move(crop);
    m_outputShapes.push_back({channels, stride});
}

std::vector<std::int64_t> Backbone::featureChannels() const
{
    std::vector<std::int64_t> channels(m_outputShapes.size());
    std::ranges::transform(m_outputShapes, channels.begin(), &FeatureShape::channels);
    return channels;
}

Features Backbone::forward(const Tensor& images) const
{
    Features features;
    Tensor current = images;
    for (const Block& block : m_blocks) {
        current = recomputable(*block.layer, current, [&block](const Tensor& input) {
            return block.after(block.layer->forward(input));
        });
        if (block.toFeature)
            features.push_back(block.toFeature(current));
    }
    return features;
}

double Backbone::kernelScale() const
{
    std::vector<Tensor> scales;
    for (const Tensor& parameter : parameters()) {
        if (parameter.dim() == 4)
            scales.push_back(parameter.detach().norm() / std::sqrt(parameter.numel()));
    }
    // Rounded, since a sum's last digits depend on the number of threads.
    const auto median = torch::stack(scales).median().item<double>();
    const double unit = std::pow(10, std::floor(std::log10(median)) - 1);
    return median > 0 ? std::round(median / unit) * unit : 0;
}

void Backbone::freezeStages(int count)
{
    for (const Block& block : m_blocks) {
        for (const Tensor& parameter : block.layer->parameters())
            parameter.requires_grad_(block.stage >= count);
    }
}

} // namespace headroom
