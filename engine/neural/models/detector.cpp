#include "engine/neural/models/detector.h"

namespace headroom {

Detector::Detector(std::shared_ptr<Backbone> backbone, std::shared_ptr<Neck> neck,
                   std::shared_ptr<Head> head)
    : m_backbone(register_module("backbone", std::move(backbone))),
      m_neck(register_module("neck", std::move(neck))),
      m_head(register_module("head", std::move(head))),
      // ImageNet's statistics, which the pretrained backbones expect.
      m_pixelMean(register_buffer("pixel_mean", torch::tensor({0.485F, 0.456F, 0.406F}) * 255)),
      m_pixelDeviation(register_buffer("pixel_std", torch::tensor({0.229F, 0.224F, 0.225F}) * 255))
{
}

NamedTensors Detector::losses(const Tensor& images, std::span<const Target> targets,
                              const BatchCensus& batch)
{
    return m_head->losses(features(images), targets, batch);
}

std::vector<Detection> Detector::detect(const Tensor& image, double threshold)
{
    return m_head->detect(features(image), threshold);
}

Features Detector::features(const Tensor& images)
{
    // The permutation moves no data: the result is channels-last, which convolves fastest.
    const Tensor normalised = (images - m_pixelMean).div_(m_pixelDeviation).permute({0, 3, 1, 2});
    return m_neck->forward(m_backbone->forward(normalised));
}

} // namespace headroom
