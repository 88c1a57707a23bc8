#include "engine/neural/models/detector.h"

#include "engine/neural/boxes/candidates.h"

namespace headroom {
namespace {

Tensor inBytes(const std::array<float, 3>& shares)
{
    return torch::tensor(torch::ArrayRef<float>(shares)) * 255;
}

} // namespace

Detector::Detector(std::shared_ptr<Backbone> backbone, std::shared_ptr<Neck> neck,
                   std::shared_ptr<Head> head)
    : m_backbone(register_module("backbone", std::move(backbone))),
      m_neck(neck ? register_module("neck", std::move(neck)) : nullptr),
      m_head(register_module("head", std::move(head))),
      m_pixelMean(register_buffer("pixel_mean", inBytes(m_backbone->pixels().mean))),
      m_pixelDeviation(register_buffer("pixel_std", inBytes(m_backbone->pixels().deviation)))
{
}

NamedTensors Detector::losses(const Tensor& images, std::span<const Target> targets,
                              const BatchCensus& batch)
{
    return m_head->losses(features(images), targets, batch);
}

std::vector<Detection> Detector::detect(const Tensor& image, double threshold)
{
    const auto [scores, boxes] = candidates(image);
    return selectDetections(scores[0], boxes[0], m_head->selection(), threshold);
}

Tensor Detector::normalised(const Tensor& images) const
{
    // The permutation moves no data, as its result is channels-last.
    const Tensor maps = (images - m_pixelMean).div_(m_pixelDeviation).permute({0, 3, 1, 2});
    return maps.contiguous(memoryFormat());
}

Features Detector::features(const Tensor& images)
{
    const Features features = m_backbone->forward(normalised(images));
    return m_neck ? m_neck->forward(features) : features;
}

} // namespace headroom
