#include "engine/neural/models/fcos/task_aligned.h"

#include "engine/neural/models/fcos/orientation.h"

#include <limits>

namespace headroom::fcos {
namespace {

constexpr std::int64_t pointsPerObject = 10;
constexpr double impossible = -std::numeric_limits<double>::infinity();

/// Each object's best points. All are [N, objects, K].
struct BestPoints {
    Tensor points;
    Tensor logAlignment; ///< `impossible` where an object has fewer than K points inside it.
    Tensor iou;
};

BestPoints findCandidates(const DensePrediction& prediction, const PaddedTargets& truth,
                          double iouExponent, std::int64_t chunk)
{
    const std::int64_t count = std::min(pointsPerObject, prediction.points.size(0));
    const Tensor logScores = torch::log_sigmoid(prediction.logits).transpose(1, 2).contiguous();
    std::vector<Tensor> points;
    std::vector<Tensor> alignments;
    std::vector<Tensor> ious;
    for (std::int64_t first = 0; first < truth.slots(); first += chunk) {
        const Tensor some = truth.boxes.slice(1, first, first + chunk);
        const Tensor iou = boxIou(some.unsqueeze(2), prediction.boxes.unsqueeze(1));
        // In logarithms, because a high power of a poor IoU underflows.
        const Tensor alignment =
            gatherRows(logScores, truth.labels.slice(1, first, first + chunk)) +
            iouExponent * (iou + 1e-9).log();
        // Widening gives even the tiniest object two by two points to choose from.
        const double leastSide = 2 * prediction.finestStride;
        const Tensor inside =
            truth.rotated.defined()
                ? rotatedContainPoints(truth.rotated.slice(1, first, first + chunk),
                                       prediction.points, leastSide)
                : containsPoints(some, prediction.points, leastSide);
        const auto [best, where] = alignment.masked_fill_(~inside, impossible).topk(count, 2);
        points.push_back(where);
        alignments.push_back(best);
        ious.push_back(iou.gather(2, where));
    }
    return {torch::cat(points, 1), torch::cat(alignments, 1), torch::cat(ious, 1)};
}

/// For each candidate, the best of the `values` that all candidates at its point have.
Tensor bestAtPoint(const Tensor& values, const Tensor& points, std::int64_t pointCount)
{
    return values.new_full({values.size(0), pointCount}, -1)
        .scatter_reduce_(1, points.flatten(1), values.flatten(1), "amax")
        .gather(1, points.flatten(1))
        .view_as(points);
}

/// A point that several objects want goes to the one it overlaps most, and in a tie to the last.
/// -> [N, objects, K]
Tensor settleClaims(const BestPoints& candidates, const Tensor& objectIndex,
                    std::int64_t pointCount)
{
    const Tensor possible = candidates.logAlignment > impossible;
    const Tensor claim = candidates.iou.masked_fill(~possible, -1);
    const Tensor strongest =
        possible & (claim == bestAtPoint(claim, candidates.points, pointCount));
    const Tensor claimant = objectIndex.masked_fill(~strongest, -1);
    return strongest & (claimant == bestAtPoint(claimant, candidates.points, pointCount));
}

/// Relative to each object's best point. -> [N, objects, K]
Tensor alignmentOf(const BestPoints& candidates, const Tensor& won)
{
    const Tensor lost = ~won;
    const Tensor logAlignment = candidates.logAlignment.masked_fill(lost, impossible);
    return (logAlignment - logAlignment.amax(2, true)).exp_().masked_fill_(lost, 0);
}

} // namespace

Assignment assignTargets(const DensePrediction& prediction, const PaddedTargets& truth,
                         double iouExponent, std::int64_t pairsPerChunk)
{
    const torch::NoGradGuard noGrad;
    const std::int64_t pointCount = prediction.points.size(0);
    const BestPoints candidates =
        findCandidates(prediction, truth, iouExponent, chunkFor(pointCount, pairsPerChunk));
    const Tensor objectIndex = torch::arange(truth.slots(), truth.labels.options())
                                   .unsqueeze(1)
                                   .expand_as(candidates.points);
    const Tensor won = settleClaims(candidates, objectIndex, pointCount);

    // Each point has one winner at most and the losers add zero, so these sums are exact.
    const auto byPoint = [&](const Tensor& values) {
        return values.new_zeros({truth.images(), pointCount})
            .scatter_add_(1, candidates.points.flatten(1), values.flatten(1));
    };
    const Tensor owner = byPoint(objectIndex * won);
    const Tensor ofCandidates = alignmentOf(candidates, won);
    const Tensor alignment = byPoint(ofCandidates);
    return {.alignment = alignment,
            .quality = alignment * (candidates.iou * won).amax(2).gather(1, owner),
            .support = ofCandidates.sum(2).clamp_min(1).gather(1, owner),
            .labels = truth.labels.gather(1, owner),
            .boxes = gatherRows(truth.boxes, owner),
            .judged = ~isInAny(truth.ignored, prediction.points) | (alignment > 0),
            .objects = owner};
}

} // namespace headroom::fcos
