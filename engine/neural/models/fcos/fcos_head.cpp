#include "engine/neural/models/fcos/fcos_head.h"

#include "engine/neural/boxes/anchors.h"
#include "engine/neural/boxes/box_ops.h"
#include "engine/neural/layers/head_groups.h"
#include "engine/neural/layers/pass_mode.h"
#include "engine/neural/layers/transfer.h"
#include "engine/neural/models/fcos/orientation.h"
#include "engine/neural/models/fcos/side_distances.h"

#include <cmath>

namespace headroom::fcos {
namespace {

constexpr double boxLossWeight = 2;
constexpr double sideLossWeight = 0.4;
constexpr double orientationLossWeight = 0.5;
/// How many background points one object weighs as.
constexpr double objectWeight = 4;

/// What an object of each class weighs: inversely to the square root of the class's count, and
/// `objectWeight` on average. Unweighted, a rare class is learnt last. -> [classes]
Tensor weightsOfClasses(const BatchStats& batch, std::int64_t classes)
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
/// [N, P, classes], [N, P] -> scalar
Tensor qualityFocalLoss(const Tensor& logits, const Assignment& assignment, const Tensor& weights)
{
    const Tensor wanted = torch::zeros_like(logits).scatter_(2, assignment.labels.unsqueeze(2),
                                                             assignment.quality.unsqueeze(2));
    const Tensor entropy =
        torch::binary_cross_entropy_with_logits(logits, wanted, {}, {}, at::Reduction::None);
    const Tensor error = (logits.sigmoid() - wanted).abs();
    const Tensor focus = error * torch::where(wanted > 0, weights.unsqueeze(2), error);
    return ((entropy * focus).sum(2) * assignment.judged).sum();
}

/// Makes the classes compete at an object's points. The focal loss alone is slow to tell similar
/// classes apart, as it hardly minds a low score for the wrong one. [N, P, classes], [N, P] ->
/// scalar
Tensor crossEntropyLoss(const Tensor& logits, const Assignment& assignment, const Tensor& weights)
{
    const Tensor surprise = -logits.log_softmax(2).gather(2, assignment.labels.unsqueeze(2));
    return (surprise.squeeze(2) * assignment.alignment * weights).sum();
}

/// [N, P, 4], [N, P] -> scalar
Tensor boxLoss(const Tensor& boxes, const Assignment& assignment, const Tensor& weights)
{
    return ((1 - generalisedBoxIou(boxes, assignment.boxes)) * assignment.alignment * weights)
        .sum();
}

} // namespace

FcosHead::FcosHead(const FcosDesign& design, std::int64_t classes) : m_design(design)
{
    const std::int64_t width = design.width;
    for (int layer = 0; layer < design.depth; ++layer) {
        m_classTower.push_back(addChild<ConvNorm>(*this, std::format("class_tower{}", layer),
                                                  ConvShape{width, width}, Norm::Group,
                                                  Activation::Relu));
        m_boxTower.push_back(addChild<ConvNorm>(*this, std::format("box_tower{}", layer),
                                                ConvShape{width, width}, Norm::Group,
                                                Activation::Relu));
    }
    m_classifier = addChild<ConvPredictor>(*this, "classifier", width, classes, 0.01, rareLogit);
    m_regressor = addChild<ConvPredictor>(*this, "regressor", width,
                                          design.distributions ? 4 * binsPerSide : 4, 0.01, 0.0);
    if (design.distributions)
        m_regressor->named_parameters()["bias"].detach().copy_(initialSideLogits());
    if (design.oriented) {
        m_orienter =
            addChild<ConvPredictor>(*this, "orienter", width, orientationWidth, 0.001, 0.0);
        m_orienter->named_parameters()["bias"].detach().copy_(initialOrientation());
    }
}

Tensor FcosHead::branch(const Tower& tower, const ConvPredictor& projection, const Tensor& map,
                        const ConvPredictor* second) const
{
    const auto segment = [&tower, &projection, second](Tensor features) {
        for (const auto& layer : tower)
            features = layer->forward(features);
        return second ? torch::cat({projection.forward(features), second->forward(features)}, 2)
                      : projection.forward(features);
    };
    // Boxes and losses need all of fp32.
    return recomputable(*this, map, segment).to(torch::kFloat);
}

FcosHead::Outputs FcosHead::forward(const Features& features) const
{
    std::vector<Tensor> logits;
    std::vector<Tensor> sides;
    std::vector<Tensor> points;
    std::vector<Tensor> strides;
    std::int64_t stride = m_design.finestStride;
    for (const Tensor& map : features) {
        logits.push_back(branch(m_classTower, *m_classifier, map));
        sides.push_back(branch(m_boxTower, *m_regressor, map, m_orienter.get()));
        points.push_back(cellCentres(map) * stride);
        strides.push_back(torch::full_like(points.back().slice(1, 0, 1), stride));
        stride *= 2;
    }
    Outputs outputs{torch::cat(logits, 1), torch::cat(sides, 1), torch::cat(points),
                    torch::cat(strides)};
    if (m_orienter) {
        outputs.orientations = outputs.sides.slice(2, -orientationWidth);
        outputs.sides = outputs.sides.slice(2, 0, -orientationWidth);
    }
    return outputs;
}

Tensor FcosHead::Outputs::boxes() const
{
    const Tensor distances = distancesOf(sides) * strides;
    return torch::cat({points - distances.slice(2, 0, 2), points + distances.slice(2, 2, 4)}, 2);
}

NamedTensors FcosHead::lossesOf(const Outputs& outputs, std::span<const Target> targets,
                                const Tensor& classWeights, double share) const
{
    const auto& [logits, sides, points, strides, orientations] = outputs;
    const Tensor boxes = outputs.boxes();
    PaddedTargets truth = PaddedTargets::of(targets, logits.device());
    if (m_orienter)
        truth.rotated = upload(rotatedBoxesOf(targets, truth.slots()), logits.device());
    const Assignment assignment =
        assignTargets({logits, boxes, points, static_cast<double>(m_design.finestStride)}, truth,
                      m_design.iouExponent);
    // An object's points share its weight, so a small one counts as much as a large one.
    const Tensor weights = classWeights.take(assignment.labels) / assignment.support;
    NamedTensors terms{{"class", (qualityFocalLoss(logits, assignment, weights) +
                                  crossEntropyLoss(logits, assignment, weights)) *
                                     share},
                       {"box", boxLoss(boxes, assignment, weights) * (boxLossWeight * share)}};
    if (m_design.distributions) {
        const Tensor wanted = torch::cat({points - assignment.boxes.slice(2, 0, 2),
                                          assignment.boxes.slice(2, 2, 4) - points},
                                         2) /
                              strides;
        terms["sides"] =
            (distributionFocalLoss(sides, wanted) * assignment.alignment * weights).sum() *
            (sideLossWeight * share);
    }
    if (m_orienter) {
        const Tensor wanted = gatherRows(orientationOf(truth.rotated), assignment.objects);
        const Tensor errors =
            torch::smooth_l1_loss(orientations, wanted, at::Reduction::None, 0.1).sum(2);
        terms["orientation"] =
            (errors * assignment.alignment * weights).sum() * (orientationLossWeight * share);
    }
    return terms;
}

NamedTensors FcosHead::losses(const Features& features, std::span<const Target> targets,
                              const BatchStats& batch)
{
    const Outputs all = forward(features);
    const Tensor classWeights =
        upload(weightsOfClasses(batch, all.logits.size(2)), all.logits.device());
    std::vector inputs{all.logits, all.sides};
    if (m_orienter)
        inputs.push_back(all.orientations);
    return sumOverGroups(
        inputs, targets, [&](const std::vector<Tensor>& parts, std::span<const Target> own) {
            return lossesOf(
                {parts[0], parts[1], all.points, all.strides, m_orienter ? parts[2] : Tensor()},
                own, classWeights, batch.weightPerObject() / objectWeight);
        });
}

Candidates FcosHead::candidates(const Features& features)
{
    const Outputs outputs = forward(features);
    if (!m_orienter)
        return {outputs.logits.sigmoid(), outputs.boxes()};
    const auto [rotated, around] = rotatedWithin(outputs.boxes(), outputs.orientations);
    return {outputs.logits.sigmoid(), around, rotated};
}

PostprocessOptions FcosHead::postprocessOptions() const
{
    // Rotated boxes of different objects overlap less, and so do two of the same.
    return {.maxIou = m_orienter ? 0.4 : 0.6};
}

} // namespace headroom::fcos
