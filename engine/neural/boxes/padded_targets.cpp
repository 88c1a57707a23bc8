#include "engine/neural/boxes/padded_targets.h"

#include "engine/neural/boxes/box_ops.h"
#include "engine/neural/layers/transfer.h"

namespace headroom {

PaddedTargets PaddedTargets::of(std::span<const Target> targets, torch::Device device)
{
    constexpr double farAway = -10'000;
    std::int64_t slots = 1;
    std::int64_t regions = 0;
    for (const Target& target : targets) {
        slots = std::max<std::int64_t>(slots, std::ssize(target.objects));
        regions = std::max<std::int64_t>(regions, std::ssize(target.ignored));
    }
    const std::int64_t images = std::ssize(targets);
    const PaddedTargets truth{torch::full({images, slots, 4}, farAway),
                              torch::zeros({images, slots}, torch::kLong),
                              torch::full({images, regions, 4}, farAway)};
    for (std::int64_t image = 0; const Target& target : targets) {
        const auto fill = [image](const Tensor& padded, const Tensor& rows) {
            padded[image].narrow(0, 0, rows.size(0)).copy_(rows);
        };
        fill(truth.boxes, boxesOf(target));
        fill(truth.labels, labelsOf(target));
        fill(truth.ignored, toCorners(target.ignored));
        ++image;
    }
    return truth.to(device);
}

PaddedTargets PaddedTargets::to(torch::Device device) const
{
    const std::vector<Tensor> parts = uploadTogether({boxes, labels, ignored}, device);
    return {parts[0], parts[1], parts[2]};
}

Tensor boxesOf(const Target& target)
{
    std::vector<Box> boxes(target.objects.size());
    std::ranges::transform(target.objects, boxes.begin(),
                           [](const TargetObject& object) { return object.shape.box; });
    return toCorners(boxes);
}

Tensor labelsOf(const Target& target)
{
    std::vector<std::int64_t> labels(target.objects.size());
    std::ranges::transform(target.objects, labels.begin(), &TargetObject::label);
    return torch::tensor(labels, torch::kLong);
}

Tensor gatherRows(const Tensor& tables, const Tensor& indices)
{
    if (tables.size(0) == 1)
        return tables.index_select(1, indices[0]);
    const Tensor images = torch::arange(tables.size(0), indices.options()).unsqueeze(1);
    return tables.index({images, indices});
}

} // namespace headroom
