#include "engine/neural/models/fcos/task_aligned.h"

#include "engine/neural/boxes/truth.h"

#include <limits>

namespace headroom {
namespace {

constexpr std::int64_t pointsPerObject = 10;
constexpr double impossible = -std::numeric_limits<double>::infinity();

/// Each object's best points. All are [objects, K].
struct Candidates {
    Tensor points;
    Tensor logAlignment; ///< `impossible` where an object has fewer than K points inside it.
    Tensor iou;
};

Candidates findCandidates(const DensePrediction& prediction, const Tensor& boxes,
                          const Tensor& labels, double iouExponent, std::int64_t chunk)
{
    const std::int64_t count = std::min(pointsPerObject, prediction.points.size(0));
    const Tensor logScores = torch::log_sigmoid(prediction.logits).t();
    std::vector<Tensor> points;
    std::vector<Tensor> alignments;
    std::vector<Tensor> ious;
    for (std::int64_t first = 0; first < boxes.size(0); first += chunk) {
        const Tensor some = boxes.slice(0, first, first + chunk);
        const Tensor iou = boxIou(some.unsqueeze(1), prediction.boxes);
        // In logarithms, because a high power of a poor IoU underflows.
        const Tensor alignment = logScores.index_select(0, labels.slice(0, first, first + chunk)) +
                                 iouExponent * (iou + 1e-9).log();
        // Widening gives an object that is smaller than a cell the point nearest to it.
        const Tensor inside = containsPoints(some, prediction.points, fcosFinestStride);
        const auto [best, where] = alignment.masked_fill(~inside, impossible).topk(count, 1);
        points.push_back(where);
        alignments.push_back(best);
        ious.push_back(iou.gather(1, where));
    }
    return {torch::cat(points), torch::cat(alignments), torch::cat(ious)};
}

/// For each candidate, the best of the `values` that all candidates at its point have.
Tensor bestAtPoint(const Tensor& values, const Tensor& points, std::int64_t pointCount)
{
    return values.new_full({pointCount}, -1)
        .scatter_reduce_(0, points.flatten(), values.flatten(), "amax")
        .take(points);
}

/// A point that several objects want goes to the one it overlaps most, and in a tie to the last.
/// -> [objects, K]
Tensor settleClaims(const Candidates& candidates, const Tensor& objectIndex,
                    std::int64_t pointCount)
{
    const Tensor possible = candidates.logAlignment > impossible;
    const Tensor claim = candidates.iou.masked_fill(~possible, -1);
    const Tensor strongest =
        possible & (claim == bestAtPoint(claim, candidates.points, pointCount));
    const Tensor claimant = objectIndex.masked_fill(~strongest, -1);
    return strongest & (claimant == bestAtPoint(claimant, candidates.points, pointCount));
}

/// Relative to each object's best point. -> [objects, K]
Tensor alignmentOf(const Candidates& candidates, const Tensor& won)
{
    const Tensor logAlignment = candidates.logAlignment.masked_fill(~won, impossible);
    return (logAlignment - logAlignment.amax(1, true)).exp().masked_fill(~won, 0);
}

void assignObjects(const DensePrediction& prediction, const GroundTruth& truth, double iouExponent,
                   std::int64_t chunk, Assignment& assignment)
{
    const Tensor& boxes = truth.boxes;
    const Tensor& labels = truth.labels;

    const Candidates candidates = findCandidates(prediction, boxes, labels, iouExponent, chunk);
    const Tensor objectIndex =
        torch::arange(boxes.size(0), labels.options()).unsqueeze(1).expand_as(candidates.points);
    const Tensor won = settleClaims(candidates, objectIndex, prediction.points.size(0));

    // Each point has one winner at most and the losers add zero, so these sums are exact.
    const Tensor points = candidates.points.flatten();
    const Tensor owner =
        torch::zeros_like(assignment.labels).scatter_add_(0, points, (objectIndex * won).flatten());
    const Tensor alignment = alignmentOf(candidates, won);
    assignment.alignment.scatter_add_(0, points, alignment.flatten());
    assignment.quality =
        assignment.alignment * (candidates.iou * won).amax(1).index_select(0, owner);
    assignment.support = alignment.sum(1).clamp_min(1).index_select(0, owner);
    assignment.labels = labels.index_select(0, owner);
    assignment.boxes = boxes.index_select(0, owner);
}

} // namespace

Assignment assignTargets(const DensePrediction& prediction, const Target& target,
                         double iouExponent, std::int64_t pairsPerChunk)
{
    const torch::NoGradGuard noGrad;
    const std::int64_t pointCount = prediction.points.size(0);
    const GroundTruth truth = GroundTruth::of(target, prediction.boxes.device());
    const torch::TensorOptions options = prediction.boxes.options();

    Assignment assignment{.alignment = torch::zeros({pointCount}, options),
                          .quality = torch::zeros({pointCount}, options),
                          .support = torch::ones({pointCount}, options),
                          .labels = torch::zeros({pointCount}, options.dtype(torch::kLong)),
                          .boxes = torch::zeros({pointCount, 4}, options),
                          .judged = ~isInAny(truth.ignored, prediction.points)};
    if (truth.count() > 0)
        assignObjects(prediction, truth, iouExponent, chunkFor(pointCount, pairsPerChunk),
                      assignment);
    assignment.judged |= assignment.alignment > 0;
    return assignment;
}

} // namespace headroom
