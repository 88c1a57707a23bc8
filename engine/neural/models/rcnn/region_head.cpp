#include "engine/neural/models/rcnn/region_head.h"

#include "engine/neural/layers/export_scope.h"

namespace headroom {
namespace {

constexpr std::int64_t pooledSide = 7;
constexpr BoxCoder coder{10, 5};
constexpr double positiveIou = 0.5;
constexpr std::int64_t regionsPerChunk = 128;

} // namespace

RegionSample RegionSample::draw(const Tensor& proposals, const GroundTruth& truth,
                                std::int64_t count, Random& random)
{
    const Tensor candidates = torch::cat({proposals, truth.boxes});
    const AnchorMatch match = matchAnchors(candidates, truth);
    const Tensor isPositive = match.iou >= positiveIou;
    const Tensor isNegative = ~(isPositive | match.ignored);
    const Tensor positives = drawFrom(
        isPositive, std::max(count / 4, count - isNegative.sum().item<std::int64_t>()), random);
    const Tensor negatives = drawFrom(isNegative, count - positives.size(0), random);
    return {candidates.index_select(0, torch::cat({positives, negatives})),
            match.object.index_select(0, positives)};
}

RegionHead::RegionHead(const RcnnDesign& design, std::int64_t classes)
    : m_regionsToLearn(design.regionsToLearn),
      m_hidden(addChild<Perceptron>(*this, "hidden",
                                    std::vector{design.channels * pooledSide * pooledSide,
                                                design.hiddenWidth, design.hiddenWidth})),
      m_classifier(addChild<Linear>(*this, "classifier", design.hiddenWidth, classes + 1, 0.01)),
      m_regressor(addChild<Linear>(*this, "regressor", design.hiddenWidth, 4, 0.001))
{
}

std::pair<Tensor, Tensor> RegionHead::forward(const RoiAlign& features, const Tensor& boxes) const
{
    const Tensor hidden = m_hidden->forward(features(boxes, pooledSide).flatten(1)).relu_();
    return {m_classifier->forward(hidden).to(torch::kFloat),
            m_regressor->forward(hidden).to(torch::kFloat)};
}

NamedTensors RegionHead::losses(const RoiAlign& features, const RegionSample& sample,
                                const GroundTruth& truth) const
{
    const auto [logits, offsets] = forward(features, sample.boxes);
    const std::int64_t positives = sample.objects.size(0);
    const Tensor labels = truth.labels.new_full({logits.size(0), 1}, logits.size(1) - 1);
    labels.slice(0, 0, positives).copy_(truth.labels.index_select(0, sample.objects).unsqueeze(1));
    const Tensor wanted =
        coder.encode(truth.boxes.index_select(0, sample.objects), sample.positives());
    return {{"class", -logits.log_softmax(1).gather(1, labels).sum() / m_regionsToLearn},
            {"box", torch::smooth_l1_loss(offsets.slice(0, 0, positives), wanted,
                                          at::Reduction::Sum, 1.0 / 9) /
                        m_regionsToLearn}};
}

std::pair<Tensor, Tensor> RegionHead::predict(const RoiAlign& features,
                                              const Tensor& proposals) const
{
    std::vector<Tensor> scores;
    std::vector<Tensor> boxes;
    for (const Tensor& some :
         ExportScope::isActive() ? std::vector{proposals} : proposals.split(regionsPerChunk)) {
        const auto [logits, offsets] = forward(features, some);
        scores.push_back(logits.softmax(1).slice(1, 0, -1));
        boxes.push_back(coder.decode(offsets, some));
    }
    return {torch::cat(scores), torch::cat(boxes)};
}

} // namespace headroom
