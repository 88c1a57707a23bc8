#include "engine/neural/models/fcos_head.h"

#include "engine/metrics/suppression.h"
#include "engine/neural/layers/box_overlap.h"
#include "engine/neural/layers/pass_mode.h"

#include <cmath>

namespace headroom {
namespace {

constexpr double priorScore = 0.01;
constexpr double boxLossWeight = 2;
/// How many background points one object weighs as.
constexpr double objectWeight = 4;

constexpr std::int64_t maxCandidates = 6000;
constexpr std::size_t maxDetections = 1000;
constexpr double suppressionIou = 0.6;

/// The centres of a feature map's cells, in pixels. -> [H * W, 2]
Tensor cellCentres(const Tensor& map, std::int64_t stride)
{
    const auto centres = [&](std::int64_t dimension) {
        return (torch::arange(map.size(dimension), map.options().dtype(torch::kFloat)) + 0.5) *
               stride;
    };
    return torch::stack(torch::meshgrid({centres(3), centres(2)}, "xy"), -1).view({-1, 2});
}

/// A distance may be as low as minus half a cell, since the nearest point to a tiny object can
/// lie outside it. [N, P, 4], [P, 2] -> [N, P, 4]
Tensor decodeBoxes(const Tensor& raw, const Tensor& points, std::int64_t stride)
{
    const Tensor distances = (raw.clamp_max(6).exp() * 2 - 0.5) * stride;
    return torch::cat({points - distances.slice(-1, 0, 2), points + distances.slice(-1, 2, 4)}, -1);
}

/// What an object of each class weighs: inversely to the square root of the class's count, and
/// `objectWeight` on average. Unweighted, a rare class is learnt last. -> [classes]
Tensor weightsOfClasses(const BatchCensus& batch, std::int64_t classes)
{
    double sumOfRoots = 0;
    for (const auto& [label, count] : batch.objectsByLabel)
        sumOfRoots += std::sqrt(count);
    std::vector<double> weights(static_cast<std::size_t>(classes));
    for (const auto& [label, count] : batch.objectsByLabel)
        weights.at(static_cast<std::size_t>(label)) =
            objectWeight * static_cast<double>(batch.objects) / sumOfRoots / std::sqrt(count);
    return torch::tensor(weights, torch::kFloat);
}

/// Positives are damped by their error rather than by its square, so that they keep pulling.
/// [P, classes], [P] -> scalar
Tensor qualityFocalLoss(const Tensor& logits, const Assignment& assignment, const Tensor& weights)
{
    const Tensor wanted = torch::zeros_like(logits).scatter_(1, assignment.labels.unsqueeze(1),
                                                             assignment.quality.unsqueeze(1));
    const Tensor entropy =
        torch::binary_cross_entropy_with_logits(logits, wanted, {}, {}, at::Reduction::None);
    const Tensor error = (logits.sigmoid() - wanted).abs();
    const Tensor focus = error * torch::where(wanted > 0, weights.unsqueeze(1), error);
    return ((entropy * focus).sum(1) * assignment.judged).sum();
}

/// [P, 4], [P] -> scalar
Tensor boxLoss(const Tensor& boxes, const Assignment& assignment, const Tensor& weights)
{
    return ((1 - generalisedBoxIou(boxes, assignment.boxes)) * assignment.alignment * weights)
        .sum();
}

} // namespace

FcosHead::FcosHead(std::int64_t width, int depth, std::int64_t classes)
{
    for (int layer = 0; layer < depth; ++layer) {
        m_classTower.push_back(addChild<ConvNorm>(*this, std::format("class_tower{}", layer),
                                                  ConvShape{width, width}, Norm::Group));
        m_boxTower.push_back(addChild<ConvNorm>(*this, std::format("box_tower{}", layer),
                                                ConvShape{width, width}, Norm::Group));
    }
    m_classifier = addChild<Projection>(*this, "classifier", width, classes, 0.01,
                                        std::log(priorScore / (1 - priorScore)));
    m_regressor = addChild<Projection>(*this, "regressor", width, 4, 0.001, 0.0);
}

Tensor FcosHead::branch(const Tower& tower, const Projection& projection, const Tensor& map) const
{
    const auto segment = [&tower, &projection](Tensor features) {
        for (const auto& layer : tower)
            features = layer->forward(features).relu_();
        return projection.forward(features);
    };
    // Boxes and losses need all of fp32.
    return recomputable(*this, map, segment).to(torch::kFloat);
}

DensePrediction FcosHead::forward(const Features& features) const
{
    std::vector<Tensor> logits;
    std::vector<Tensor> boxes;
    std::vector<Tensor> points;
    std::int64_t stride = finestStride;
    for (const Tensor& map : features) {
        points.push_back(cellCentres(map, stride));
        logits.push_back(branch(m_classTower, *m_classifier, map));
        boxes.push_back(decodeBoxes(branch(m_boxTower, *m_regressor, map), points.back(), stride));
        stride *= 2;
    }
    return {torch::cat(logits, 1), torch::cat(boxes, 1), torch::cat(points)};
}

NamedTensors FcosHead::losses(const Features& features, std::span<const Target> targets,
                              const BatchCensus& batch)
{
    const DensePrediction predictions = forward(features);
    RECORD_USER_SCOPE("loss");
    const Tensor classWeights =
        weightsOfClasses(batch, predictions.logits.size(2)).to(predictions.logits.device());
    std::vector<Tensor> classLosses;
    std::vector<Tensor> boxLosses;
    for (const Target& target : targets) {
        const DensePrediction prediction = predictions.ofImage(std::ssize(classLosses));
        const Assignment assignment = assignTargets(prediction, target);
        // An object's points share its weight, so a small one counts as much as a large one.
        const Tensor weights = classWeights.index_select(0, assignment.labels) / assignment.support;
        classLosses.push_back(qualityFocalLoss(prediction.logits, assignment, weights));
        boxLosses.push_back(boxLoss(prediction.boxes, assignment, weights));
    }
    // Counting at least one object per image keeps a batch of backgrounds from being magnified.
    const double normaliser =
        objectWeight * static_cast<double>(std::max(batch.objects, batch.images));
    return {{"class", torch::stack(classLosses).sum() / normaliser},
            {"box", torch::stack(boxLosses).sum() * (boxLossWeight / normaliser)}};
}

std::vector<Detection> FcosHead::detect(const Features& features, double threshold)
{
    const DensePrediction prediction = forward(features).ofImage(0);
    const std::int64_t classes = prediction.logits.size(1);
    const auto [bestScores, bestIndices] = prediction.logits.sigmoid().flatten().topk(
        std::min(maxCandidates, prediction.logits.numel()));

    const Tensor hostScores = bestScores.cpu();
    const Tensor hostIndices = bestIndices.cpu();
    const Tensor hostBoxes = prediction.boxes.cpu();
    const auto scores = hostScores.accessor<float, 1>();
    const auto indices = hostIndices.accessor<std::int64_t, 1>();
    const auto boxes = hostBoxes.accessor<float, 2>();

    std::vector<Detection> candidates;
    for (std::int64_t rank = 0; rank < scores.size(0); ++rank) {
        const auto corners = boxes[indices[rank] / classes];
        const Box box{corners[0], corners[1], corners[2] - corners[0], corners[3] - corners[1]};
        if (box.width > 0 && box.height > 0)
            candidates.push_back({box, static_cast<int>(indices[rank] % classes), scores[rank]});
    }
    return suppressOverlaps(std::move(candidates), {suppressionIou, threshold, maxDetections});
}

} // namespace headroom
