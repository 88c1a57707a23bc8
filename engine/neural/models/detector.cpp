#include "engine/neural/models/detector.h"

#include "engine/neural/boxes/box_ops.h"
#include "engine/neural/layers/head_groups.h"
#include "engine/neural/layers/pass_mode.h"
#include "engine/neural/layers/transfer.h"

namespace headroom {

NamedTensors Head::lossesWith(const RoiHead& roiHead, std::int64_t finestStride,
                              const Features& features, std::span<const Target> targets,
                              const BatchStats& batch)
{
    NamedTensors terms = losses(features, targets, batch);
    terms.merge(
        sumOverGroups(features, targets, [&](const Features& parts, std::span<const Target> own) {
            std::vector<Regions> regions(own.size());
            std::ranges::transform(own, regions.begin(),
                                   std::bind_front(&RoiHead::drawRegions, &roiHead));
            return roiHead.losses({parts, finestStride}, regions, batch);
        }));
    return terms;
}

Detector::Detector(std::shared_ptr<Backbone> backbone, std::shared_ptr<Neck> neck,
                   std::shared_ptr<Head> head, std::optional<PublishedNames> names)
    : Network(std::move(backbone), std::move(names)),
      m_neck(neck ? register_module("neck", std::move(neck)) : nullptr),
      m_head(register_module("head", std::move(head)))
{
}

void Detector::setRoiHead(std::shared_ptr<RoiHead> head)
{
    const std::string name = head->moduleName();
    m_roiHead = register_module(name, std::move(head));
}

std::vector<Tensor> Detector::classParameters() const
{
    std::vector<Tensor> all = m_head->classParameters();
    if (m_roiHead)
        std::ranges::copy(m_roiHead->classParameters(), std::back_inserter(all));
    return all;
}

std::vector<Tensor> Detector::keypointParameters() const
{
    return m_roiHead ? m_roiHead->keypointParameters() : std::vector<Tensor>();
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
    return m_roiHead ? m_head->lossesWith(*m_roiHead, finestStride(), pyramid, targets, batch)
                     : m_head->losses(pyramid, targets, batch);
}

NamedTensors Detector::rawOutputs(const Tensor& images)
{
    const Features pyramid = features(images);
    const auto [scores, boxes, rotated] = m_head->candidates(pyramid);
    NamedTensors outputs{{"scores", scores}, {"boxes", boxes}};
    if (rotated.defined())
        outputs["rotated"] = rotated;
    for (std::size_t level = 0; m_roiHead && level < pyramid.size(); ++level)
        outputs[std::to_string(level)] = pyramid[level];
    return outputs;
}

PostprocessOptions Detector::postprocessOptions() const
{
    PostprocessOptions options = m_head->postprocessOptions();
    if (m_roiHead)
        options.most = std::min(options.most, m_roiHead->mostInTail());
    return options;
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
        selectDetections(batches, postprocessOptions(), cutoff);
    for (std::size_t image = 0; m_roiHead && image < found.size(); ++image)
        completeShapes(featuresOf(static_cast<std::int64_t>(image), 1), found[image]);
    return found;
}

std::int64_t Detector::finestStride() const
{
    const std::int64_t stride = backbone().outputShapes().front().stride;
    return m_neck ? m_neck->finestStrideOver(stride) : stride;
}

void Detector::completeShapes(const Features& pyramid, std::span<Detection> detections) const
{
    // So many are fetched at a time, so that a crowded image takes no more memory than any other.
    constexpr std::size_t mostAtOnce = 128;
    const RoiAlign pooler = poolerOver(pyramid);
    const std::int64_t chunk = m_roiHead->regionsPerChunk();
    while (!detections.empty()) {
        const std::span<Detection> some = detections.first(std::min(detections.size(), mostAtOnce));
        detections = detections.subspan(some.size());
        std::vector<Box> boxes;
        std::vector<std::int64_t> labels;
        while (boxes.size() < some.size() || std::ssize(boxes) % chunk != 0) {
            const Detection& one = some[std::min(boxes.size(), some.size() - 1)];
            boxes.push_back(one.shape.box);
            labels.push_back(one.label);
        }
        const std::vector<Tensor> rows = uploadTogether(
            {toCorners(boxes), torch::tensor(labels, torch::kLong)}, pooler.device());
        std::map<std::string, std::vector<Tensor>> pieces;
        for (std::int64_t first = 0; first < std::ssize(boxes); first += chunk) {
            for (const auto& [name, piece] : m_roiHead->forward(
                     pooler, rows[0].narrow(0, first, chunk), rows[1].narrow(0, first, chunk)))
                pieces[name].push_back(piece);
        }
        NamedTensors outputs;
        for (const auto& [name, own] : pieces)
            outputs[name] = torch::cat(own).cpu();
        for (std::int64_t row = 0; Detection& detection : some)
            detection.shape = m_roiHead->completed(detection, outputs, row++);
    }
}

Features Detector::features(const Tensor& images)
{
    const Features features = backbone().forward(normalised(images));
    return m_neck ? m_neck->forward(features) : features;
}

} // namespace headroom
