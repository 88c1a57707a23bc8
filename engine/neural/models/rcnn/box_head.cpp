#include "engine/neural/models/rcnn/box_head.h"

#include "engine/neural/boxes/box_ops.h"
#include "engine/neural/layers/export_scope.h"
#include "engine/neural/layers/transfer.h"

namespace headroom::rcnn {
namespace {

constexpr std::int64_t pooledSide = 7;
constexpr BoxCoder regionCoder{10, 5};
constexpr double foregroundIou = 0.5;
constexpr std::int64_t regionsPerChunk = 128;

} // namespace

SampledRois SampledRois::draw(std::span<const Tensor> proposals, std::span<const Target> targets,
                              std::int64_t count, std::span<Random> randoms)
{
    const std::size_t total = targets.size();
    std::vector<Tensor> boxes(2 * total);
    std::vector<Tensor> images(2 * total);
    std::vector<Tensor> objects(total);
    for (std::size_t image = 0; image < total; ++image) {
        const Tensor candidates = torch::cat({proposals[image], boxesOf(targets[image])});
        const AnchorMatch match =
            matchAnchors(candidates, PaddedTargets::of(targets.subspan(image, 1), torch::kCPU));
        const Tensor isPositive = match.iou[0] >= foregroundIou;
        const Tensor isNegative = ~(isPositive | match.ignored[0]);
        const Tensor positives = sampleIndices(
            isPositive, std::max(count / 4, count - isNegative.sum().item<std::int64_t>()),
            randoms[image]);
        const Tensor negatives =
            sampleIndices(isNegative, count - positives.size(0), randoms[image]);
        for (const auto& [slot, drawn] :
             {std::pair(image, positives), {total + image, negatives}}) {
            boxes[slot] = candidates.index_select(0, drawn);
            images[slot] = torch::full_like(drawn, static_cast<std::int64_t>(image));
        }
        objects[image] = match.object[0].index_select(0, positives);
    }
    return {torch::cat(boxes), torch::cat(images), torch::cat(objects)};
}

SampledRois SampledRois::to(torch::Device device) const
{
    const std::vector<Tensor> parts = uploadTogether({boxes, images, objects}, device);
    return {parts[0], parts[1], parts[2]};
}

std::vector<Regions> SampledRois::positivesOf(std::span<const Target> targets) const
{
    const auto corners = boxes.accessor<float, 2>();
    const auto imageOf = images.accessor<std::int64_t, 1>();
    const auto objectOf = objects.accessor<std::int64_t, 1>();
    std::vector<Regions> regions(targets.size());
    for (std::int64_t row = 0; row < objects.size(0); ++row) {
        const auto image = static_cast<std::size_t>(imageOf[row]);
        regions[image].push_back(
            {boxOf(corners[row]),
             &targets[image].objects.at(static_cast<std::size_t>(objectOf[row]))});
    }
    return regions;
}

BoxHead::BoxHead(const RcnnDesign& design, std::int64_t classes)
    : m_regionsToLearn(design.regionsToLearn),
      m_hidden(addChild<Mlp>(*this, "hidden",
                             std::vector{design.channels * pooledSide * pooledSide,
                                         design.hiddenWidth, design.hiddenWidth})),
      m_classifier(addChild<Linear>(*this, "classifier", design.hiddenWidth, classes + 1, 0.01)),
      m_regressor(addChild<Linear>(*this, "regressor", design.hiddenWidth, 4, 0.001))
{
}

std::pair<Tensor, Tensor> BoxHead::forward(const RoiAlign& features, const Tensor& boxes,
                                           const Tensor& images) const
{
    const Tensor hidden = m_hidden->forward(features(boxes, pooledSide, images).flatten(1)).relu_();
    return {m_classifier->forward(hidden).to(torch::kFloat),
            m_regressor->forward(hidden).to(torch::kFloat)};
}

NamedTensors BoxHead::losses(const RoiAlign& features, const SampledRois& sample,
                             const PaddedTargets& truth) const
{
    const auto [logits, offsets] = forward(features, sample.boxes, sample.images);
    const std::int64_t positives = sample.objects.size(0);
    const Tensor images = sample.images.slice(0, 0, positives);
    const Tensor labels = truth.labels.new_full({logits.size(0), 1}, logits.size(1) - 1);
    labels.slice(0, 0, positives).copy_(truth.labels.index({images, sample.objects}).unsqueeze(1));
    const Tensor wanted = regionCoder.encode(truth.boxes.index({images, sample.objects}),
                                             sample.boxes.slice(0, 0, positives));
    return {{"class", -logits.log_softmax(1).gather(1, labels).sum() / m_regionsToLearn},
            {"box", torch::smooth_l1_loss(offsets.slice(0, 0, positives), wanted,
                                          at::Reduction::Sum, 1.0 / 9) /
                        m_regionsToLearn}};
}

std::pair<Tensor, Tensor> BoxHead::predict(const RoiAlign& features, const Tensor& proposals) const
{
    std::vector<Tensor> scores;
    std::vector<Tensor> boxes;
    for (const Tensor& some :
         ExportScope::isActive() ? std::vector{proposals} : proposals.split(regionsPerChunk)) {
        const auto [logits, offsets] = forward(features, some);
        scores.push_back(logits.softmax(1).slice(1, 0, -1));
        boxes.push_back(regionCoder.decode(offsets, some));
    }
    return {torch::cat(scores), torch::cat(boxes)};
}

} // namespace headroom::rcnn
