#include "engine/neural/models/gated_scnn/joint_loss.h"

#include "engine/neural/layers/exact_kernels.h"
#include "engine/neural/layers/head_groups.h"
#include "engine/neural/layers/transfer.h"
#include "engine/neural/models/gated_scnn/upsampling.h"
#include "engine/postprocessing/label_maps.h"

#include <numbers>

namespace headroom::gated_scnn {
namespace {

constexpr double boundaryWeight = 20;
/// From this probability on, the regulariser believes a boundary.
constexpr double sureBoundary = 0.8;
constexpr std::int64_t labelsPerBand = 6;
constexpr std::int64_t mostBands = 16;

/// -> [N, 1, H, W]
Tensor labelsOf(std::span<const Target> targets)
{
    const auto [width, height] = targets.front().labelMap.size();
    const Tensor labels = torch::empty({std::ssize(targets), 1, height, width}, torch::kShort);
    for (std::int64_t index = 0; const Target& target : targets)
        std::ranges::copy(target.labelMap.labels(), labels[index++].data_ptr<LabelMap::Label>());
    return labels;
}

/// Of the batch's label maps, in whole inputs.
double labelledAreaOf(const BatchStats& batch)
{
    double sum = 0;
    for (const auto& [label, area] : batch.areaByLabel)
        sum += area;
    return sum;
}

/// By the inverse square root of each label's share of the batch, with a mean of 1 over its pixels.
/// -> [labels, 1, 1]
Tensor classWeightsOf(const BatchStats& batch, std::int64_t labels)
{
    constexpr double leastShare = 0.01;
    std::vector<double> weights(static_cast<std::size_t>(labels));
    double mean = 0;
    for (const double whole = labelledAreaOf(batch);
         const auto& [label, area] : batch.areaByLabel) {
        const double weight = 1 / std::sqrt(area / whole + leastShare);
        weights.at(static_cast<std::size_t>(label)) = weight;
        mean += weight * area / whole;
    }
    return torch::tensor(weights, torch::kFloat).view({-1, 1, 1}) / (mean > 0 ? mean : 1);
}

/// A Gaussian followed by Sobel's filter, across, for each label. -> [labels, 1, 5, 5]
Tensor slopeKernels(std::int64_t labels)
{
    const Tensor smoothing = torch::tensor({1.F, 4.F, 6.F, 4.F, 1.F}) / 16;
    const Tensor derivative = torch::tensor({-1.F, -2.F, 0.F, 2.F, 1.F}) / 3;
    return torch::outer(smoothing, derivative).repeat({labels, 1, 1, 1});
}

/// Summed. Within an image, the boundary and the rest each count by the other's share.
Tensor balancedBoundaryLoss(const Tensor& logits, const Tensor& labels)
{
    const Tensor values = labels.to(torch::kFloat);
    const Tensor isLabelled = (labels >= 0).to(torch::kFloat);
    const Tensor on =
        isLabelled * (torch::max_pool2d(values, 3, 1, 1) + torch::max_pool2d(-values, 3, 1, 1) > 0);
    const Tensor share =
        on.sum({2, 3}, /*keepdim=*/true) / isLabelled.sum({2, 3}, /*keepdim=*/true).clamp_min(1);
    return (on * (1 - share) * torch::softplus(-logits) +
            (isLabelled - on) * share * torch::softplus(logits))
        .sum();
}

/// The losses that need each label's logit at each pixel.
struct BandLoss {
    Tensor labels;       ///< [N, 1, H, W]
    Tensor classWeights; ///< [labels, 1, 1]
    Tensor kernels;
    Tensor isSureBoundary; ///< As `labels`, or undefined.

    /// The paper's ζ. [N, labels, rows, W] -> the same
    Tensor potentialOf(const Tensor& oneHot) const
    {
        const Tensor across = convolution(oneHot, kernels, {}, 1).to(torch::kFloat);
        const Tensor down =
            convolution(oneHot, kernels.transpose(2, 3).contiguous(), {}, 1).to(torch::kFloat);
        return torch::addcmul(across.square().add_(1e-4), down, down).sqrt() / std::numbers::sqrt2;
    }

    /// Summed over the pixels under those rows of `logits`, [N, labels, H / 4, W / 4].
    NamedTensors of(const Tensor& logits, std::int64_t first, std::int64_t end) const
    {
        // One more row on each side is enough both for enlarging and for the filter.
        constexpr std::int64_t stride = LogitMap::stride;
        const std::int64_t top = std::max<std::int64_t>(first - 1, 0);
        const std::int64_t bottom = std::min(end + 1, logits.size(2));
        const auto own = [&](const Tensor& map) {
            return map.slice(2, (first - top) * stride, (end - top) * stride);
        };

        const Tensor wanted = labels.slice(2, top * stride, bottom * stride);
        const Tensor oneHot =
            (wanted == torch::arange(logits.size(1), wanted.options()).view({-1, 1, 1}))
                .to(torch::kFloat);
        const Tensor logShares = upsampled(logits.slice(2, top, bottom), stride).log_softmax(1);
        const Tensor entropy = -own((logShares * (oneHot * classWeights)).sum(1, /*keepdim=*/true));
        if (!isSureBoundary.defined())
            return {{"pixel", entropy.sum()}};

        // The best label, with the gradient of the softmax.
        const Tensor shares = logShares.exp();
        const Tensor isBest =
            (logShares == logShares.detach().amax(1, /*keepdim=*/true)).to(torch::kFloat);
        const Tensor chosen = (shares - shares.detach() + isBest) * (wanted >= 0);
        return {{"pixel", entropy.sum()},
                {"dual_task",
                 own(potentialOf(chosen) - potentialOf(oneHot)).abs().sum() +
                     (entropy * isSureBoundary.slice(2, first * stride, end * stride)).sum()}};
    }
};

} // namespace

NamedTensors jointLoss(const Tensor& logits, const Tensor& boundaryLogits,
                       std::span<const Target> targets, const BatchStats& batch)
{
    const std::int64_t count = logits.size(3);
    const std::vector<Tensor> given = uploadTogether(
        {labelsOf(targets), classWeightsOf(batch, count), slopeKernels(count)}, logits.device());
    const double pixels =
        std::max(labelledAreaOf(batch) * static_cast<double>(given[0][0].numel()), 1.0);

    NamedTensors terms;
    BandLoss band{given[0], given[1], given[2]};
    if (boundaryLogits.defined()) {
        const Tensor enlarged = upsampled(boundaryLogits, 2);
        terms["boundary"] = balancedBoundaryLoss(enlarged, band.labels) * (boundaryWeight / pixels);
        band.isSureBoundary = enlarged.detach().sigmoid() > sureBoundary;
    }

    const std::int64_t rows = logits.size(1);
    const std::int64_t bands = std::min({1 + (count - 1) / labelsPerBand, mostBands, rows});
    terms.merge(sumOverParts(logits.permute({0, 3, 1, 2}).contiguous(), bands,
                             [&](const Tensor& whole, std::int64_t index) {
                                 NamedTensors ofBand = band.of(whole, rows * index / bands,
                                                               rows * (index + 1) / bands);
                                 for (auto& [name, term] : ofBand)
                                     term = term / pixels;
                                 return ofBand;
                             }));
    return terms;
}

} // namespace headroom::gated_scnn
