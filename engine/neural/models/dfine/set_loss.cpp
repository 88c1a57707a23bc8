#include "engine/neural/models/dfine/set_loss.h"

#include "engine/geometry/linear_assignment.h"
#include "engine/neural/boxes/box_ops.h"
#include "engine/neural/layers/transfer.h"
#include "engine/neural/models/dfine/edge_distribution.h"

#include <cmath>

namespace headroom::dfine {
namespace {

constexpr double classCost = 2;
constexpr double distanceWeight = 5;
constexpr double overlapWeight = 2;
constexpr double backgroundWeight = 0.75;
constexpr double refinementWeight = 0.15;
constexpr double distillationWeight = 1.5;
constexpr double temperature = 5;

/// What the focal loss would gain by calling each query each class. [..., Q, classes]
Tensor focalCost(const Tensor& logits)
{
    const Tensor score = logits.sigmoid();
    return 0.75 * score.square() * (1 - score + 1e-8).log() -
           0.25 * (1 - score).square() * (score + 1e-8).log();
}

/// -> [N, stages, objects, Q]
Tensor costsOf(const std::vector<QueryPrediction>& stages, const PaddedTargets& truth)
{
    const torch::NoGradGuard noGrad;
    const auto stacked = [&stages](Tensor QueryPrediction::* part) {
        std::vector<Tensor> parts(stages.size());
        std::ranges::transform(stages, parts.begin(), part);
        return torch::cat(parts, 1);
    };
    const Tensor boxes = stacked(&QueryPrediction::boxes).clamp(0, 1).unsqueeze(1);
    const Tensor ofClass =
        focalCost(stacked(&QueryPrediction::logits)).transpose(1, 2).contiguous();
    const Tensor costs = boxes.new_empty(
        {truth.images(), std::ssize(stages), truth.slots(), stages.front().boxes.size(1)});
    const std::int64_t chunk = chunkFor(boxes.size(2));
    for (std::int64_t first = 0; first < truth.slots(); first += chunk) {
        const Tensor some = truth.boxes.slice(1, first, first + chunk).unsqueeze(2);
        const Tensor cost =
            classCost * gatherRows(ofClass, truth.labels.slice(1, first, first + chunk)) +
            distanceWeight * (toCentres(some) - boxes).abs().sum(3) -
            overlapWeight * generalisedBoxIou(some, fromCentres(boxes));
        costs.slice(2, first, first + chunk)
            .copy_(cost.nan_to_num(0, 0, 0).unflatten(2, {std::ssize(stages), -1}).transpose(1, 2));
    }
    return costs;
}

/// What the paired queries have to learn. All are [K, ...].
struct Paired {
    Tensor wanted; ///< As corners.
    Tensor iou;
    Tensor weights;
};

NamedTensors lossesOfEdges(const QueryPrediction& prediction, const Matching& matching,
                           const Paired& paired, const QueryPrediction& teacher, double perImage)
{
    const Tensor targets = edgeTargets(
        toCentres(paired.wanted), prediction.references.index({matching.images, matching.queries}));
    const Tensor entropy =
        -(targets * prediction.edges.index({matching.images, matching.queries}).log_softmax(2))
             .sum({1, 2});

    const Tensor taught = (teacher.edges.detach() / temperature).log_softmax(3);
    const Tensor divergence =
        (taught.exp() * (taught - (prediction.edges / temperature).log_softmax(3))).sum(3).mean(2);
    const Tensor trust = teacher.logits.detach().sigmoid().amax(2).index_put_(
        {matching.images, matching.queries}, paired.iou);
    return {{"refinement", refinementWeight * (entropy * (paired.iou * paired.weights)).sum()},
            {"distillation", perImage * distillationWeight * temperature * temperature *
                                 (divergence * (trust * matching.balance)).sum()}};
}

} // namespace

Matching Matching::of(std::span<const ImageMatching> images, torch::Device device)
{
    const std::int64_t queries = std::ranges::max(images, {}, &ImageMatching::queries).queries;
    const Tensor weights = torch::zeros({std::ssize(images), queries});
    const Tensor balance = torch::zeros_like(weights);
    auto balanceAt = balance.accessor<float, 2>();
    std::vector<std::int64_t> rows;
    for (std::int64_t image = 0; const ImageMatching& own : images) {
        const auto paired = static_cast<double>(own.pairs.size());
        const double others = static_cast<double>(own.queries) - paired;
        const auto shareOfOne = [&](double count) {
            return 1 / std::max(std::sqrt(count) * (std::sqrt(paired) + std::sqrt(others)), 1.0);
        };
        weights[image].slice(0, 0, own.queries).fill_(own.perObject);
        balance[image].slice(0, 0, own.queries).fill_(shareOfOne(others));
        for (const auto& [query, object] : own.pairs) {
            rows.insert(rows.end(), {image, query, object});
            balanceAt[image][query] = static_cast<float>(shareOfOne(paired));
        }
        ++image;
    }
    const std::vector<Tensor> parts = uploadTogether(
        {torch::tensor(rows, torch::kLong).view({-1, 3}).t(), weights, balance}, device);
    return {parts[0][0], parts[0][1], parts[0][2], parts[1], parts[2]};
}

std::vector<Matching> SetLoss::match(const std::vector<QueryPrediction>& stages,
                                     std::span<const Target> targets, double perObject) const
{
    const Tensor costs = costsOf(stages, truth).cpu();
    const auto queries = static_cast<std::size_t>(costs.size(3));
    std::vector<Matching> pairings;
    for (const Tensor& ofStage : costs.unbind(1)) {
        std::vector<ImageMatching> images;
        for (const Target& target : targets) {
            const std::span own(ofStage[std::ssize(images)].const_data_ptr<float>(),
                                target.objects.size() * queries);
            ImageMatching& image = images.emplace_back(ImageMatching{{}, costs.size(3), perObject});
            for (const auto& [object, query] : linearSumAssignment(own, queries))
                image.pairs.emplace_back(static_cast<std::int64_t>(query),
                                         static_cast<std::int64_t>(object));
        }
        pairings.push_back(Matching::of(images, truth.boxes.device()));
    }
    return pairings;
}

NamedTensors SetLoss::of(const QueryPrediction& prediction, const Matching& matching,
                         const QueryPrediction& teacher) const
{
    const auto& [images, queries, objects, weights, balance] = matching;
    const Tensor boxes = fromCentres(prediction.boxes.index({images, queries}).clamp(0, 1));
    const Tensor wanted = truth.boxes.index({images, objects});
    const Paired paired{wanted, boxIou(boxes.detach(), wanted), weights.index({images, queries})};
    const Tensor labels = truth.labels.index({images, objects});

    const Tensor judged = ~isInAny(truth.ignored, prediction.boxes.detach().slice(2, 0, 2));
    const Tensor scores =
        torch::zeros_like(prediction.logits).index_put_({images, queries, labels}, paired.iou);
    const Tensor focus = (prediction.logits.detach().sigmoid().square() *
                          (backgroundWeight * weights * judged).unsqueeze(2))
                             .index_put_({images, queries, labels}, paired.iou * paired.weights);
    const Tensor distances = (toCentres(boxes) - toCentres(wanted)).abs().sum(1);
    NamedTensors terms{
        {"class", torch::binary_cross_entropy_with_logits(prediction.logits, scores, focus, {},
                                                          at::Reduction::Sum)},
        {"box", distanceWeight * (distances * paired.weights).sum()},
        {"overlap",
         overlapWeight * ((1 - generalisedBoxIou(boxes, wanted)) * paired.weights).sum()}};
    if (prediction.edges.defined())
        terms.merge(lossesOfEdges(prediction, matching, paired, teacher, perImage));
    return terms;
}

} // namespace headroom::dfine
