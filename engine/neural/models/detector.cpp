#include "engine/neural/models/detector.h"

#include "engine/neural/layers/pass_mode.h"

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
                              const BatchStats& batch)
{
    return m_head->losses(features(images), targets, batch);
}

std::vector<std::vector<Detection>> Detector::detect(const Tensor& images, ScoreCutoff cutoff)
{
    const torch::NoGradGuard noGrad;
    // On the CPU this takes the kernels that give an image the same bits in any batch.
    const PassScope scope({images.device().type()});
    const Features all = features(images);
    // Batched attention rounds differently from batch to batch, which only a card gains by.
    const bool apart = m_head->takesOneImage() || (m_head->maxCandidates() && images.is_cpu());
    const std::int64_t together = apart ? 1 : images.size(0);

    std::vector<Candidates> batches;
    for (std::int64_t first = 0; first < images.size(0); first += together) {
        Features own = all;
        for (Tensor& map : own)
            map = map.narrow(0, first, together);
        batches.push_back(m_head->candidates(own));
    }
    return selectDetections(batches, m_head->postprocessOptions(), cutoff);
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
