#include "engine/neural/models/dfine/set_loss.h"

#include "engine/metrics/assignment.h"
#include "engine/neural/boxes/overlap.h"
#include "engine/neural/models/dfine/edge_distribution.h"

#include <cmath>

namespace headroom {
namespace {

constexpr double classCost = 2;
constexpr double distanceWeight = 5;
constexpr double overlapWeight = 2;
constexpr double backgroundWeight = 0.75;
constexpr double refinementWeight = 0.15;
constexpr double distillationWeight = 1.5;
constexpr double temperature = 5;

/// The paired boxes as corners: the predicted ones, and the true ones.
std::pair<Tensor, Tensor> pairedBoxes(const QueryPrediction& prediction, const Pairing& pairing,
                                      const GroundTruth& truth)
{
    return {fromCentres(prediction.boxes.index_select(0, pairing.queries).clamp(0, 1)),
            truth.boxes.index_select(0, pairing.objects)};
}

/// What the focal loss would gain by calling each query each class. [Q, classes]
Tensor focalCost(const Tensor& logits)
{
    const Tensor score = logits.sigmoid();
    return 0.75 * score.square() * (1 - score + 1e-8).log() -
           0.25 * (1 - score).square() * (score + 1e-8).log();
}

} // namespace

Pairing SetLoss::match(const QueryPrediction& prediction) const
{
    const torch::NoGradGuard noGrad;
    const Tensor boxes = prediction.boxes.clamp(0, 1);
    const Tensor ofClass = focalCost(prediction.logits).t();
    const Tensor costs = torch::empty({truth.count(), boxes.size(0)});
    const std::int64_t chunk = chunkFor(boxes.size(0));
    for (std::int64_t first = 0; first < truth.count(); first += chunk) {
        const Tensor some = truth.boxes.slice(0, first, first + chunk).unsqueeze(1);
        const Tensor cost =
            classCost * ofClass.index_select(0, truth.labels.slice(0, first, first + chunk)) +
            distanceWeight * (toCentres(some) - boxes).abs().sum(2) -
            overlapWeight * generalisedBoxIou(some, fromCentres(boxes));
        costs.slice(0, first, first + chunk).copy_(cost.nan_to_num(0, 0, 0));
    }

    std::vector<std::int64_t> pairs;
    for (const auto& [object, query] : cheapestAssignment(
             {costs.const_data_ptr<float>(), static_cast<std::size_t>(costs.numel())},
             static_cast<std::size_t>(boxes.size(0))))
        pairs.insert(pairs.end(),
                     {static_cast<std::int64_t>(query), static_cast<std::int64_t>(object)});
    const Tensor both = torch::tensor(pairs, torch::kLong).view({-1, 2}).to(boxes.device());
    return {both.select(1, 0), both.select(1, 1)};
}

NamedTensors SetLoss::ofBoxes(const QueryPrediction& prediction, const Pairing& pairing) const
{
    const auto [boxes, wanted] = pairedBoxes(prediction, pairing, truth);
    const Tensor iou = boxIou(boxes.detach(), wanted);
    const Tensor labels = truth.labels.index_select(0, pairing.objects);
    const Tensor judged = ~isInAny(truth.ignored, prediction.boxes.detach().slice(1, 0, 2));

    Tensor scores = torch::zeros_like(prediction.logits);
    scores.index_put_({pairing.queries, labels}, iou);
    Tensor weights =
        backgroundWeight * prediction.logits.detach().sigmoid().square() * judged.unsqueeze(1);
    weights.index_put_({pairing.queries, labels}, iou);
    return {
        {"class", perObject * torch::binary_cross_entropy_with_logits(
                                  prediction.logits, scores, weights, {}, at::Reduction::Sum)},
        {"box", perObject * distanceWeight * (toCentres(boxes) - toCentres(wanted)).abs().sum()},
        {"overlap", perObject * overlapWeight * (1 - generalisedBoxIou(boxes, wanted)).sum()}};
}

NamedTensors SetLoss::ofEdges(const QueryPrediction& prediction, const Pairing& pairing,
                              const QueryPrediction& teacher) const
{
    const auto [boxes, wanted] = pairedBoxes(prediction, pairing, truth);
    const Tensor iou = boxIou(boxes.detach(), wanted);
    const Tensor targets =
        edgeTargets(toCentres(wanted), prediction.references.index_select(0, pairing.queries));
    const Tensor entropy =
        -(targets * prediction.edges.index_select(0, pairing.queries).log_softmax(2)).sum({1, 2});

    const Tensor taught = (teacher.edges.detach() / temperature).log_softmax(2);
    const Tensor divergence =
        (taught.exp() * (taught - (prediction.edges / temperature).log_softmax(2))).sum(2).mean(1);
    // The paired queries and the others each count by the root of their number.
    const auto paired = static_cast<double>(pairing.queries.size(0));
    const double others = static_cast<double>(divergence.size(0)) - paired;
    const auto shareOfOne = [&](double count) {
        return 1 / std::sqrt(std::max(count, 1.0)) / (std::sqrt(paired) + std::sqrt(others));
    };
    const Tensor weights = (teacher.logits.detach().sigmoid().amax(1) * shareOfOne(others))
                               .index_copy_(0, pairing.queries, iou * shareOfOne(paired));
    return {{"refinement", perObject * refinementWeight * (entropy * iou).sum()},
            {"distillation", perImage * distillationWeight * temperature * temperature *
                                 (divergence * weights).sum()}};
}

} // namespace headroom
