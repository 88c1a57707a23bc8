#include "engine/neural/models/network.h"

namespace headroom {
namespace {

Tensor inBytes(const std::array<float, 3>& shares)
{
    return torch::tensor(torch::ArrayRef<float>(shares)) * 255;
}

} // namespace

Network::Network(std::shared_ptr<Backbone> backbone, std::optional<PublishedNames> names)
    : m_backbone(register_module("backbone", std::move(backbone))),
      m_publishedNames(names ? std::move(*names)
                             : PublishedNames::ofBackbone(m_backbone->renamings())),
      m_pixelMean(register_buffer("pixel_mean", inBytes(m_backbone->pixels().mean))),
      m_pixelDeviation(register_buffer("pixel_std", inBytes(m_backbone->pixels().deviation)))
{
}

Tensor Network::normalised(const Tensor& images) const
{
    // The permutation moves no data, as its result is channels-last.
    const Tensor maps = (images - m_pixelMean).div_(m_pixelDeviation).permute({0, 3, 1, 2});
    return maps.contiguous(memoryFormat());
}

} // namespace headroom
