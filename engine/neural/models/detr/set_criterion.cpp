#include "engine/neural/models/detr/set_criterion.h"

#include "engine/geometry/linear_assignment.h"
#include "engine/neural/boxes/box_ops.h"
#include "engine/neural/boxes/padded_targets.h"
#include "engine/neural/layers/transfer.h"

namespace headroom::detr {
namespace {

constexpr double distanceWeight = 5;
constexpr double overlapWeight = 2;
constexpr double backgroundWeight = 0.1;

/// What each query should have predicted.
struct QueryTargets {
    Tensor labels;  ///< [Q]
    Tensor weights; ///< [Q], of its class loss.
    Tensor boxes;   ///< [Q, 4], as corners. Of no meaning for the background.
};

/// For one image, on the host. [Q, classes + 1], [Q, 4]
QueryTargets matchQueries(const Tensor& probabilities, const Tensor& boxes, const Target& target,
                          const Tensor& extent)
{
    const std::int64_t queries = boxes.size(0);
    const Tensor ignored =
        isInAny((toCorners(target.ignored) / extent).unsqueeze(0), boxes.slice(1, 0, 2))[0];
    QueryTargets wanted{torch::full({queries}, probabilities.size(1) - 1, torch::kLong),
                        backgroundWeight * ~ignored, torch::zeros_like(boxes)};

    const Tensor corners = boxesOf(target) / extent;
    const Tensor labels = labelsOf(target);
    const Tensor costs =
        (distanceWeight * torch::cdist(toCentres(corners), boxes, 1) -
         overlapWeight * generalisedBoxIou(corners.unsqueeze(1), fromCentres(boxes)) -
         probabilities.t().index_select(0, labels))
            .nan_to_num(0, 0, 0)
            .contiguous();
    for (const auto& [row, column] : linearSumAssignment(
             {costs.const_data_ptr<float>(), static_cast<std::size_t>(costs.numel())},
             static_cast<std::size_t>(queries))) {
        const auto object = static_cast<std::int64_t>(row);
        const auto query = static_cast<std::int64_t>(column);
        wanted.labels[query] = labels[object];
        wanted.weights[query] = 1;
        wanted.boxes[query] = corners[object];
    }
    return wanted;
}

/// With a first dimension for the images, and on their device.
QueryTargets matchImages(const QueryOutputs& outputs, std::span<const Target> targets)
{
    const torch::NoGradGuard noGrad;
    const c10::impl::ExcludeDispatchKeyGuard withoutAutocast(c10::autocast_dispatch_keyset);
    const Tensor onHost = torch::cat({outputs.boxes, outputs.logits.softmax(2)}, 2).cpu();
    std::vector<Tensor> labels;
    std::vector<Tensor> weights;
    std::vector<Tensor> boxes;
    for (const Target& target : targets) {
        const Tensor own = onHost[std::ssize(labels)];
        const QueryTargets wanted =
            matchQueries(own.slice(1, 4), own.slice(1, 0, 4), target, outputs.extent);
        labels.push_back(wanted.labels);
        weights.push_back(wanted.weights);
        boxes.push_back(wanted.boxes);
    }
    const std::vector<Tensor> parts = uploadTogether(
        {torch::stack(labels), torch::stack(weights), torch::stack(boxes)}, outputs.boxes.device());
    return {parts[0], parts[1], parts[2]};
}

} // namespace

NamedTensors setCriterion(const QueryOutputs& outputs, std::span<const Target> targets,
                          const BatchStats& batch)
{
    const QueryTargets wanted = matchImages(outputs, targets);
    const Tensor isMatched = wanted.labels < outputs.logits.size(2) - 1;
    const Tensor surprise =
        -outputs.logits.log_softmax(2).gather(2, wanted.labels.unsqueeze(2)).squeeze(2);
    const Tensor distances = (outputs.boxes - toCentres(wanted.boxes)).abs().sum(2);
    const Tensor misses = 1 - generalisedBoxIou(fromCentres(outputs.boxes), wanted.boxes);

    const auto queries = static_cast<double>(batch.images * outputs.boxes.size(1));
    const double matches = std::min(static_cast<double>(batch.objects), queries);
    const double perObject = std::max(batch.weightPerObject(), 1 / queries);
    return {{"class", (surprise * wanted.weights).sum() /
                          (matches + backgroundWeight * (queries - matches))},
            {"box", (distances * isMatched).sum() * (distanceWeight * perObject)},
            {"overlap", (misses * isMatched).sum() * (overlapWeight * perObject)}};
}

} // namespace headroom::detr
