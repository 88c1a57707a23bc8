#include "engine/neural/models/detector.h"

#include "engine/neural/boxes/box_ops.h"
#include "engine/neural/layers/head_groups.h"
#include "engine/neural/layers/pass_mode.h"
#include "engine/neural/layers/transfer.h"

namespace headroom {
namespace {

Tensor inBytes(const std::array<float, 3>& shares)
{
    return torch::tensor(torch::ArrayRef<float>(shares)) * 255;
}

} // namespace

Detector::Detector(std::shared_ptr<Backbone> backbone, std::shared_ptr<Neck> neck,
                   std::shared_ptr<Head> head, std::optional<PublishedNames> names)
    : m_backbone(register_module("backbone", std::move(backbone))),
      m_neck(neck ? register_module("neck", std::move(neck)) : nullptr),
      m_head(register_module("head", std::move(head))),
      m_publishedNames(names ? std::move(*names)
                             : PublishedNames::ofBackbone(m_backbone->renamings())),
      m_pixelMean(register_buffer("pixel_mean", inBytes(m_backbone->pixels().mean))),
      m_pixelDeviation(register_buffer("pixel_std", inBytes(m_backbone->pixels().deviation)))
{
}

void Detector::addRoiHead(const std::string& name, std::shared_ptr<RoiHead> head)
{
    m_roiHeads.push_back(register_module(name, std::move(head)));
}

std::vector<Tensor> Detector::classParameters() const
{
    std::vector<Tensor> all = m_head->classParameters();
    for (const std::shared_ptr<RoiHead>& head : m_roiHeads)
        std::ranges::copy(head->classParameters(), std::back_inserter(all));
    return all;
}

double Detector::rateShareOf(const Tensor& parameter) const
{
    return std::ranges::any_of(m_head->classParameters(),
                               std::bind_front(&Tensor::is_same, &parameter))
               ? m_head->classRate()
               : 1;
}

NamedTensors Detector::losses(const Tensor& images, std::span<const Target> targets,
                              const BatchStats& batch)
{
    const Features pyramid = features(images);
    NamedTensors terms = m_head->losses(pyramid, targets, batch);
    for (const std::shared_ptr<RoiHead>& head : m_roiHeads)
        terms.merge(sumOverGroups(pyramid, targets,
                                  [&](const Features& parts, std::span<const Target> own) {
                                      return head->losses(poolerOver(parts), own, batch);
                                  }));
    return terms;
}

NamedTensors Detector::rawOutputs(const Tensor& images)
{
    const auto [scores, boxes] = m_head->candidates(features(images));
    return {{"scores", scores}, {"boxes", boxes}};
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

    const auto featuresOf = [&all](std::int64_t first, std::int64_t count) {
        Features own = all;
        for (Tensor& map : own)
            map = map.narrow(0, first, count);
        return own;
    };
    std::vector<Candidates> batches;
    for (std::int64_t first = 0; first < images.size(0); first += together)
        batches.push_back(m_head->candidates(featuresOf(first, together)));
    std::vector<std::vector<Detection>> found =
        selectDetections(batches, m_head->postprocessOptions(), cutoff);
    for (std::size_t image = 0; !m_roiHeads.empty() && image < found.size(); ++image)
        completeShapes(featuresOf(static_cast<std::int64_t>(image), 1), found[image]);
    return found;
}

RoiAlign Detector::poolerOver(std::span<const Tensor> pyramid) const
{
    const std::int64_t stride = m_backbone->outputShapes().front().stride;
    return {pyramid, m_neck ? m_neck->finestStrideOver(stride) : stride};
}

void Detector::completeShapes(const Features& pyramid, std::span<Detection> detections) const
{
    // A chunk at a time, so that a crowded image takes no more memory than any other.
    constexpr std::size_t boxesPerChunk = 128;
    const RoiAlign pooler = poolerOver(pyramid);
    while (!detections.empty()) {
        const std::span<Detection> chunk =
            detections.first(std::min(detections.size(), boxesPerChunk));
        detections = detections.subspan(chunk.size());
        std::vector<Box> boxes(chunk.size());
        std::ranges::transform(chunk, boxes.begin(),
                               [](const Detection& one) { return one.shape.box; });
        const Tensor corners = upload(toCorners(boxes), pyramid.front().device());
        for (const std::shared_ptr<RoiHead>& head : m_roiHeads) {
            NamedTensors outputs = head->forward(pooler, corners);
            for (auto& [name, output] : outputs)
                output = output.cpu();
            for (std::int64_t row = 0; Detection& detection : chunk)
                detection.shape = head->completed(detection.shape, outputs, row++);
        }
    }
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
