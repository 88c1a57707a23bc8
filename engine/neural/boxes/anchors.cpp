#include "engine/neural/boxes/anchors.h"

#include "engine/neural/boxes/box_ops.h"

namespace headroom {

Tensor cellCentres(const Tensor& map)
{
    const auto centres = [&](std::int64_t dimension) {
        return torch::arange(map.size(dimension), map.options().dtype(torch::kFloat)) + 0.5;
    };
    return torch::stack(torch::meshgrid({centres(-1), centres(-2)}, "xy"), -1).view({-1, 2});
}

Tensor anchorsAround(const Tensor& points, const Tensor& sizes)
{
    const Tensor centres = points.unsqueeze(1);
    return torch::cat({centres - sizes / 2, centres + sizes / 2}, 2).view({-1, 4});
}

Tensor BoxCoder::encode(const Tensor& boxes, const Tensor& anchors) const
{
    const Tensor unit = sizesOf(anchors);
    return torch::cat({(centresOf(boxes) - centresOf(anchors)) / unit * centreWeight,
                       (sizesOf(boxes).clamp_min(1e-2) / unit).log() * sizeWeight},
                      -1);
}

Tensor BoxCoder::decode(const Tensor& offsets, const Tensor& anchors) const
{
    constexpr double mostLogGrowth = 4.135; // From 16 pixels to 1,000.
    const Tensor unit = sizesOf(anchors);
    return fromCentres(
        torch::cat({centresOf(anchors) + offsets.slice(-1, 0, 2) / centreWeight * unit,
                    (offsets.slice(-1, 2) / sizeWeight).clamp_max(mostLogGrowth).exp() * unit},
                   -1));
}

AnchorMatch matchAnchors(const Tensor& anchors, const PaddedTargets& truth)
{
    const torch::NoGradGuard noGrad;
    const std::int64_t count = anchors.size(-2);
    Tensor iou = anchors.new_zeros({truth.images(), count});
    Tensor object = torch::zeros_like(iou, torch::kLong);
    const Tensor claimant = torch::full_like(object, -1);

    const std::int64_t chunk = chunkFor(count);
    for (std::int64_t first = 0; first < truth.slots(); first += chunk) {
        const Tensor overlaps =
            boxIou(truth.boxes.slice(1, first, first + chunk).unsqueeze(2), anchors.unsqueeze(-3));
        const auto [best, which] = overlaps.max(1);
        object = torch::where(best > iou, which + first, object);
        iou = iou.maximum(best);

        // Of several objects with the same best anchor, the last has it.
        const auto [highest, anchor] = overlaps.max(2);
        const Tensor objects = torch::arange(first, first + anchor.size(1), object.options());
        claimant.scatter_reduce_(1, anchor, torch::where(highest > 0, objects, -1), "amax");
    }
    const Tensor isBest = claimant >= 0;
    return {iou, torch::where(isBest, claimant, object), isBest,
            isInAny(truth.ignored, centresOf(anchors))};
}

Tensor sampleIndices(const Tensor& mask, std::int64_t count, Random& random)
{
    const Tensor all = mask.nonzero().flatten().contiguous();
    const std::span places(all.data_ptr<std::int64_t>(), static_cast<std::size_t>(all.numel()));
    const std::size_t wanted = std::min(places.size(), static_cast<std::size_t>(count));
    for (std::size_t done = 0; done < wanted; ++done)
        std::swap(places[done], places[done + random.index(places.size() - done)]);
    return all.slice(0, 0, count);
}

Tensor clusterSizes(const Tensor& sizes, std::int64_t count)
{
    const auto byArea = [](const Tensor& some) {
        return some.index_select(0, some.prod(1).argsort(/*stable=*/true, 0));
    };
    const Tensor quantiles = (torch::arange(count) + 0.5) * sizes.size(0) / count;
    Tensor centres = byArea(sizes).index_select(0, quantiles.to(torch::kLong));
    for (int round = 0; round < 50; ++round) {
        const Tensor nearest = sizeIou(sizes, centres).argmax(1);
        const Tensor members = nearest.bincount({}, count).unsqueeze(1);
        const Tensor sums = torch::zeros_like(centres).index_add_(0, nearest, sizes);
        centres = torch::where(members > 0, sums / members, centres);
    }
    return byArea(centres);
}

Tensor sizeIou(const Tensor& a, const Tensor& b)
{
    const Tensor shared = a.unsqueeze(1).minimum(b).prod(2);
    return shared / (a.prod(1, true) + b.prod(1) - shared);
}

} // namespace headroom
